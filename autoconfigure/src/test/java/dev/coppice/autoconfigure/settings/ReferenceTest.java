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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Holds the IDE's metadata and the reference to the declared settings. With {@code -Dupdate} it rewrites both. */
public class ReferenceTest {
    /** The classes from which an IDE completes the keys beneath a name or an index. */
    public static final Map<String, Class<?>> ENTRIES = Map.of(
            "coppice.limits.*.", LimitProperties.class,
            "coppice.web.paths[].", PathProperties.class,
            "coppice.kafka.listeners.*.", ListenerProperties.class,
            "coppice.rabbit.listeners.*.", ListenerProperties.class,
            "coppice.jms.listeners.*.", ListenerProperties.class);

    private static final Path METADATA =
            Path.of("src/main/resources/META-INF/additional-spring-configuration-metadata.json");
    private static final Path REFERENCE = Path.of("../docs/configuration.md");
    private static final String ROW = "| `coppice.";

    private static void expect(Path file, String text) throws IOException {
        if (Boolean.getBoolean("update")) {
            Files.writeString(file, text);
        }
        assertThat(file).as("Run this test with -Dupdate.").hasContent(text);
    }

    @Test
    void theMetadataHasEveryPlainSetting() throws IOException {
        JsonMapper json = JsonMapper.builder().build();
        ObjectNode metadata = (ObjectNode) json.readTree(METADATA);
        ArrayNode properties = metadata.withArray("properties");
        properties.removeIf(property -> property.has("sourceType"));
        IntegrationSettings.all().stream().filter(setting -> !IntegrationSettings.isPerEntry(setting))
                .forEach(setting -> {
                    ObjectNode property = properties.addObject().put("name", setting.name())
                            .put("type", setting.type().getName()).put("sourceType", Settings.class.getName())
                            .put("description", meaning(setting));
                    if (setting.byDefault() != null) {
                        property.set("defaultValue", json.valueToTree(typed(setting.byDefault())));
                    }
                });
        expect(METADATA, json.writerWithDefaultPrettyPrinter().writeValueAsString(metadata) + "\n");
    }

    @Test
    void theReferenceHasARowForEverySetting() throws IOException {
        List<String> lines = new ArrayList<>(Files.readAllLines(REFERENCE));
        List<String> rows = new ArrayList<>();
        for (Setting<?> setting : IntegrationSettings.all()) {
            String start = "| `" + setting.name() + "` |";
            String row = start + (setting.byDefault() == null ? "" : " `" + typed(setting.byDefault()) + "`") + " | "
                    + meaning(setting) + " |";
            lines.replaceAll(line -> line.startsWith(start) ? row : line);
            if (!lines.contains(row)) {
                lines.add(lines.indexOf(rows.getLast()) + 1, row); // A new one follows the one declared before it.
            }
            rows.add(row);
        }
        lines.removeIf(line -> line.startsWith(ROW) && !rows.contains(line));
        expect(REFERENCE, String.join("\n", lines) + "\n");
    }

    @Test
    void theClassesOfEntriesHaveTheDeclaredKeys() {
        assertThat(ENTRIES.entrySet().stream().flatMap(entry -> keys(entry.getKey(), entry.getValue())))
                .containsExactlyInAnyOrderElementsOf(
                        IntegrationSettings.all().stream().filter(IntegrationSettings::isPerEntry)
                                .map(setting -> setting.name() + " " + setting.type()).toList());
    }

    private static Stream<String> keys(String prefix, Class<?> entry) {
        return Stream.of(entry.getRecordComponents())
                .map(key -> prefix + DataObjectPropertyName.toDashedForm(key.getName()) + " " + key.getType());
    }

    private static String meaning(Setting<?> setting) {
        String range = setting.min() == null ? ""
                : " From " + shown(setting.min()) + " to " + shown(setting.max()) + ".";
        String choices = !setting.type().isEnum() ? "" : Stream.of(setting.type().getEnumConstants())
                .map(choice -> typed(choice).toString()).collect(Collectors.joining(", ", " One of ", "."));
        return setting.description() + range + choices;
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
