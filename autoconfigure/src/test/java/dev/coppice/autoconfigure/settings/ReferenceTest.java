package dev.coppice.autoconfigure.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.spi.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds the reference to the metadata that Boot's processor writes. With {@code -Dupdate} it rewrites the rows. */
public class ReferenceTest {
    private static final Path REFERENCE = Path.of("../docs/configuration.md");
    private static final String ROW = "| `coppice.";
    private static final Map<String, Setting<?>> OF_THE_RUNTIME =
            Setting.ofTheRuntime().stream().collect(Collectors.toMap(Setting::name, setting -> setting));

    public static Set<String> keys() {
        return Keys.ALL.keySet();
    }

    @Test
    void theReferenceHasARowForEveryKey() throws IOException {
        List<String> lines = new ArrayList<>(Files.readAllLines(REFERENCE));
        List<String> rows = new ArrayList<>();
        for (String key : keys()) {
            String start = "| `" + key + "` |";
            JsonNode metadata = metadata(key);
            Setting<?> setting = setting(key);
            Object byDefault = metadata.has("defaultValue") ? metadata.get("defaultValue").asString()
                    : setting.byDefault();
            String row = start + (byDefault == null ? "" : " `" + typed(byDefault) + "`") + " | "
                    + metadata.get("description").asString() + range(setting) + " |";
            lines.replaceAll(line -> line.startsWith(start) ? row : line);
            if (!lines.contains(row)) {
                lines.add(lines.indexOf(rows.getLast()) + 1, row); // A new one follows the one declared before it.
            }
            rows.add(row);
        }
        lines.removeIf(line -> line.startsWith(ROW) && !rows.contains(line));
        String text = String.join("\n", lines) + "\n";
        if (Boolean.getBoolean("update")) {
            Files.writeString(REFERENCE, text);
        }
        assertThat(REFERENCE).as("Run this test with -Dupdate.").hasContent(text);
    }

    @Test
    void theStarterHasEverySettingOfTheRuntimeWithTheBuildersDefault() throws IOException {
        assertThat(keys()).containsAll(OF_THE_RUNTIME.keySet());
        for (Setting<?> setting : OF_THE_RUNTIME.values()) {
            // The builder applies these defaults itself, since it treats a bound that was set more strictly.
            if (!setting.name().contains("*") && !setting.key().equals("queue-capacity")) {
                JsonNode byDefault = metadata(setting.name()).get("defaultValue");
                assertThat(byDefault == null ? null : (Object) Values.parse(setting, byDefault.asString()))
                        .as(setting.name()).isEqualTo(setting.byDefault());
            }
        }
    }

    /** The class of a map's or a list's entries has a file of its own. */
    private static JsonNode metadata(String key) throws IOException {
        String name = key.replaceFirst(".*[*\\]]\\.", "");
        String file = name.equals(key) ? "spring-configuration-metadata"
                : "spring/configuration-metadata/" + Keys.ALL.get(key).getDeclaringRecord().getName();
        return JsonMapper.shared().readTree(Files.readString(Path.of("target/classes/META-INF", file + ".json")))
                .get("properties").valueStream().filter(property -> property.get("name").asString().equals(name))
                .findFirst().orElseThrow(() -> new AssertionError("The metadata lacks " + key));
    }

    @SuppressWarnings({"unchecked", "rawtypes"}) // Every key's type is comparable.
    private static Setting<?> setting(String key) {
        Class type = ClassUtils.resolvePrimitiveIfNecessary(Keys.ALL.get(key).getType());
        return OF_THE_RUNTIME.getOrDefault(key, Keys.setting(key, type));
    }

    private static String range(Setting<?> setting) {
        if (setting.type().isEnum()) {
            return Stream.of(setting.type().getEnumConstants()).map(choice -> typed(choice).toString())
                    .collect(Collectors.joining(", ", " One of ", "."));
        }
        return setting.min() == null ? "" : " From " + shown(setting.min()) + " to " + shown(setting.max()) + ".";
    }

    private static Object shown(Object bound) {
        return bound instanceof Integer number ? String.format(Locale.ROOT, "%,d", number) : typed(bound);
    }

    /** A value as somebody would write it in YAML. */
    private static Object typed(Object value) {
        return switch (value) {
            case Duration time when time.isZero() -> "0";
            case Duration time when time.toMillisPart() != 0 -> time.toMillis() + "ms";
            case Duration time -> time.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
            case Enum<?> choice -> choice.name().toLowerCase(Locale.ROOT);
            default -> value;
        };
    }
}
