package dev.coppice.autoconfigure.actuate;

import dev.coppice.SchedulerType;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.springframework.util.ReflectionUtils;

/**
 * Turns records into maps, lists, strings and numbers. The endpoint's format then does not depend on how the
 * application has set up Jackson, and a JMX client needs none of our classes. Absent figures are left out.
 */
public final class JsonView {

    private JsonView() {}

    public static Map<String, Object> fieldsOf(Record source) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (RecordComponent component : source.getClass().getRecordComponents()) {
            Method accessor = component.getAccessor();
            ReflectionUtils.makeAccessible(accessor);
            Object value = ReflectionUtils.invokeMethod(accessor, source);
            if (value != null) {
                fields.put(component.getName() + (value instanceof Duration ? "Millis" : ""), of(value));
            }
        }
        return fields;
    }

    static Object of(Object value) {
        return switch (value) {
            case Record source -> fieldsOf(source);
            case Collection<?> items ->
                    items.stream().map(JsonView::of).collect(Collectors.toCollection(ArrayList::new));
            case Map<?, ?> map -> {
                Map<String, Object> entries = new LinkedHashMap<>();
                map.forEach((key, entry) -> entries.put(key.toString(), of(entry)));
                yield entries;
            }
            case Duration duration -> TimeUnit.MICROSECONDS.convert(duration) / 1000.0;
            case Double ratio -> Math.round(ratio * 1000) / 1000.0;
            case SchedulerType type -> type.name().toLowerCase(Locale.ROOT);
            case Number _, Boolean _ -> value;
            default -> value.toString();
        };
    }
}
