package dev.coppice.autoconfigure.httpclient;

import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.sql.Date;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.NativeDetector;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.reactive.function.BodyInserters;

/**
 * A deep copy of an object's state, to compare. The application's own {@code equals} would not do: it may look only at
 * an id, or load a lazy relation, and the object may be changed and sent again.
 */
final class ValueSnapshot {

    private static final int MAX_PARTS = 2000;

    private final List<@Nullable Object> parts = new ArrayList<>();
    private final List<@Nullable Object> pending = new ArrayList<>();

    private ValueSnapshot() {}

    /** Returns null for an object that is large, has a cycle, or cannot be read. */
    static @Nullable Object of(Object value) {
        ValueSnapshot snapshot = new ValueSnapshot();
        snapshot.pending.add(value);
        try {
            for (int next = 0; next < snapshot.pending.size(); next++) {
                if (snapshot.pending.size() > MAX_PARTS || !snapshot.add(snapshot.pending.get(next))) {
                    return null;
                }
            }
            return snapshot.parts;
        } catch (RuntimeException closedOrBeingChanged) {
            return null;
        }
    }

    private boolean add(@Nullable Object value) {
        switch (value) {
            case null -> parts.add(null);
            case byte[] bytes -> parts.add(CallIdentity.checksumOf(bytes));
            case Date date -> parts.add(date.clone());
            case Type type -> parts.add(type);
            case Object simple when BeanUtils.isSimpleValueType(simple.getClass()) -> parts.add(simple.toString());
            case Object array when array.getClass().isArray() ->
                addAll(Arrays.asList(ObjectUtils.toObjectArray(array)));
            case Collection<?> items when isTheJdks(items) -> addAll(items);
            case Map<?, ?> map when isTheJdks(map) -> {
                addAll(map.keySet());
                addAll(map.values());
            }
            case Optional<?> maybe -> addAll(maybe.stream().toList());
            default -> {
                parts.add(value.getClass());
                ReflectionUtils.doWithFields(value.getClass(), field -> {
                    field.setAccessible(true);
                    pending.add(field.get(value));
                }, field -> !Modifier.isStatic(field.getModifiers()));
                return !NativeDetector.inNativeImage() || value == BodyInserters.empty(); // It may have hidden fields.
            }
        }
        return true;
    }

    private static boolean isTheJdks(Object value) {
        return value.getClass().getModule() == Object.class.getModule();
    }

    private void addAll(Collection<?> items) {
        parts.add(items.size());
        pending.addAll(items);
    }
}
