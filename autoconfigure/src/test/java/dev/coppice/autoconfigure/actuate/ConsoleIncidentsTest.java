package dev.coppice.autoconfigure.actuate;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Limit;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** An operator who arrives after the incident, and one who has only its file. */
@Tag("slow")
class ConsoleIncidentsTest {

    private static final String CONSOLE = "/actuator/runtime/console";
    private static final String MARKUP = "<img src=x onerror=alert(1)> Größe";

    @RegisterExtension
    static final Browser BROWSER = new Browser();

    @TempDir
    Path folder;

    private static String unfoldedIncident() {
        BROWSER.driver.executeScript("document.querySelectorAll('#incident details').forEach(it => it.open = true)");
        return BROWSER.text("incident");
    }

    private static void open(Path file) {
        BROWSER.find("#file").sendKeys(file.toAbsolutePath().toString());
    }

    @Test
    void anIncidentThatHasEndedIsShownDownloadedAndOpenedOnAnotherInstance() throws IOException {
        Path saved;
        try (App app = App.start(Object.class, "coppice.limits.stock.permits=1",
                "coppice.diagnostics.finding-window=2s")) {
            TaskRuntime runtime = app.bean(TaskRuntime.class);
            Limit stock = runtime.limit("stock");
            Task<Object> holder = runtime.spawnRoot("export", () -> stock.call(() -> waitForever()));
            eventually(() -> stock.inUse() == 1);
            BROWSER.open(app.uri(CONSOLE));
            eventually(() -> catchThrowable(() -> runtime.rootScope("request", MARKUP).timeout(ofMillis(50))
                    .run(_ -> stock.run(() -> {}))) != null && BROWSER.text("timeline").contains("at gate: stock"));
            assertThat(BROWSER.text("findings")).containsSubsequence("at gate: stock", "As a result, timeouts");
            holder.cancel();

            BROWSER.await("headline", "An incident ended");
            eventually(() -> !BROWSER.text("timeline").contains("still going on"));
            BROWSER.click("#timeline button[data-subject='" + idOfTheIncident(app) + "']");
            BROWSER.await("incident", "As a result, timeouts: " + MARKUP);
            BROWSER.driver.executeCdpCommand(
                    "Browser.setDownloadBehavior", Map.of("behavior", "allow", "downloadPath", folder.toString()));
            BROWSER.click("[data-action=download]");
            eventually(() -> Stream.of(folder.toFile().list()).anyMatch(name -> name.endsWith("Z.json")));
            saved = folder.toFile().listFiles((_, name) -> name.endsWith("Z.json"))[0].toPath();
            assertThat(JsonMapper.shared().readTree(saved).toString().replaceAll("\\.0\\b", ""))
                    .isEqualTo(app.json("/actuator/runtime/incidents?id=" + idOfTheIncident(app)).toString()
                            .replaceAll("\\.0\\b", ""));
        }
        try (App other = App.start(Object.class)) {
            BROWSER.open(other.uri(CONSOLE));
            open(saved);

            BROWSER.await("incident", saved.getFileName().toString());
            assertThat(unfoldedIncident()).contains("timeouts: " + MARKUP, "timed out", "limit 'stock'")
                    .containsPattern("held a permit\\s+export\\s+1");
            assertThat(BROWSER.read("document.images.length")).isEqualTo("0");
        }
    }

    private static long idOfTheIncident(App app) {
        return app.json("/actuator/runtime").get("incidents").valueStream()
                .filter(each -> each.toString().contains("stock")).findAny().orElseThrow().get("id").asLong();
    }

    /** The fixture is what the format's first writer wrote, and must never change. */
    @Test
    void aFileOfTheFirstFormatOpensAndADamagedOneReplacesNothing() throws IOException {
        try (App app = App.start(Object.class)) {
            BROWSER.open(app.uri(CONSOLE));
            open(Path.of("src/test/resources/incident-format-1.json"));
            BROWSER.await("incident", "slow dependency: dataSource");
            String whole = unfoldedIncident();
            assertThat(whole).contains("As a result", "held a permit", "Refused a second", "connection 'dataSource'")
                    .doesNotContain("undefined", "NaN", "Invalid");

            for (String text
                    : List.of("{\"format\": \"coppice-incident/1\"}", "null", "{\"id\": 1", "{\"format\": 9}")) {
                String name = "damaged-" + text.length() + ".json";
                open(Files.writeString(folder.resolve(name), text));
                BROWSER.await("outcome", name + " could not be opened as an incident");
                assertThat(BROWSER.text("incident")).isEqualTo(whole);
            }
        }
    }
}
