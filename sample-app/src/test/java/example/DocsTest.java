package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.snapshot.Finding;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

/** Holds the docs to the code. */
class DocsTest {

    private static final Path DOCS = Path.of("../docs");

    private static List<Path> pages() {
        return Stream.of(new File(".."), DOCS.toFile(), new File("../benchmarks"))
                .flatMap(folder -> Stream.of(folder.listFiles()))
                .filter(file -> file.getName().endsWith(".md")).map(File::toPath).toList();
    }

    private static String text(Path file) {
        return Assertions.contentOf(file.toFile(), StandardCharsets.UTF_8);
    }

    private static Stream<MatchResult> find(String regex, Path page) {
        return Pattern.compile(regex).matcher(text(page)).results();
    }

    @Test
    void everyJavaExampleIsCompiled() throws IOException {
        try (Stream<Path> sources = Files.walk(Path.of("src/test/java/example"))) {
            String compiled = sources.filter(Files::isRegularFile).map(DocsTest::text).collect(Collectors.joining())
                    .replaceAll("\\s", "");

            assertThat(pages().stream().flatMap(page -> find("(?s)```java(.*?)```", page)).map(code -> code.group(1)))
                    .isNotEmpty().filteredOn(code -> !compiled.contains(code.replaceAll("\\s", ""))).isEmpty();
        }
    }

    @Test
    void everyLinkLeadsSomewhere() {
        assertThat(pages().stream().flatMap(page -> find("]\\((?!http)([^)#]+)", page)
                .map(link -> page.resolveSibling(link.group(1))))).isNotEmpty().allMatch(Files::exists);
    }

    @Test
    void everyLinkToASectionFindsItsHeading() {
        assertThat(pages().stream().flatMap(page -> find("]\\((?!http)([^)#]*)#([^)]+)", page)
                .filter(link -> !hasHeading(link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1)),
                        link.group(2)))
                .map(link -> page + ": " + link.group(1) + "#" + link.group(2)))).isEmpty();
    }

    /** Derives each heading's anchor as GitHub does. */
    private static boolean hasHeading(Path page, String anchor) {
        return Files.exists(page) && find("(?m)^#+ (.+)$", page)
                .map(heading -> heading.group(1).toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
                .anyMatch(anchor::equals);
    }

    @Test
    void troubleshootingCoversEveryFinding() {
        assertThat(text(DOCS.resolve("troubleshooting.md")))
                .contains(Stream.of(Finding.Type.values()).map(Enum::name).toList());
    }
}
