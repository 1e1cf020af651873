package dev.coppice.autoconfigure.actuate;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Limit;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Server;
import dev.coppice.snapshot.StallSnapshot;
import dev.coppice.spi.Extensions;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;
import org.slf4j.MDC;

/** What the console shows, and how it treats its reader. */
@Tag("slow")
class ConsoleTest {

    private static final String CONSOLE = "/actuator/runtime/console";
    private static final String MARKUP = "<img src=x onerror=alert(1)> & co";

    @RegisterExtension
    static final Browser BROWSER = new Browser();

    private App app;
    private TaskRuntime runtime;
    private final List<Task<?>> trees = new ArrayList<>();

    @BeforeEach
    void start() {
        app = App.start(Object.class, "coppice.limits.stock.permits=1", "coppice.diagnostics.finding-window=1h",
                "resilience4j.circuitbreaker.instances.price.sliding-window-size=1");
        runtime = app.bean(TaskRuntime.class);
    }

    @AfterEach
    void stop() {
        trees.forEach(Task::cancel);
        app.close();
    }

    private void plant(String name) {
        trees.add(runtime.spawnRoot(name, () -> runtime.scope("inner", _ -> waitForever())));
    }

    private void timeOut(String route) {
        catchThrowable(() -> runtime.rootScope("request", route).timeout(ofMillis(1)).run(_ -> waitForever()));
    }

    @Test
    void showsEachReplicasShareAndItsNameAsText() throws Exception {
        try (Server redis = Server.redis(); App shared = App.start(Object.class, "test.with=data.redis",
                "spring.data.redis.host=127.0.0.1", "spring.data.redis.port=" + redis.port(), "HOSTNAME=" + MARKUP,
                "spring.application.name=shop", "coppice.limits.stock.fleet-permits=30")) {
            BROWSER.open(shared.uri(CONSOLE));

            eventually(() -> BROWSER.text("shares").matches("(?s).*\\(this one\\)\\s+30\\s+0\\s+0\\s+30.*"));
            assertThat(BROWSER.text("shares")).contains("stock", "30 permits in all", MARKUP);
            assertThat(BROWSER.read("document.images.length")).isEqualTo("0");
        }
    }

    @Test
    void showsFindingsAndTreesAsTextAndWorksByKeyboard() {
        Limit stock = runtime.limit("stock");
        trees.add(runtime.spawnRoot(MARKUP, () -> runtime.scope("inner", _ -> stock.call(() -> {
            catchThrowable(() -> stock.run(() -> {}));
            return waitForever();
        }))));
        timeOut(MARKUP);
        BROWSER.open(app.uri(CONSOLE + "/"));

        BROWSER.await("findings", "saturated limit: stock");
        BROWSER.await("limits", "1 of 1");
        BROWSER.await("coverage", "requests");
        assertThat(BROWSER.text("gates")).containsPattern("stock \\(limit\\)\\s+normal\\s+1\\s+1\\s+0")
                .contains("1 normal: it was full");
        assertThat(List.of("trees", "findings", "profiles", "slow")).allMatch(id -> BROWSER.text(id).contains(MARKUP));
        assertThat(BROWSER.read("document.images.length")).isEqualTo("0");
        assertThat(BROWSER.read("performance.getEntriesByType('resource').every(r => r.name.startsWith(origin))"))
                .isEqualTo("true");
        assertThat(List.of("#tuning", "#fleet")).noneMatch(part -> BROWSER.find(part).isDisplayed());

        BROWSER.find("#filter").sendKeys("");
        new Actions(BROWSER.driver).sendKeys(Keys.TAB, Keys.ENTER).perform();
        BROWSER.awaitRefresh();
        assertThat(BROWSER.read("[document.querySelector('#trees details').open, document.activeElement.tagName]"))
                .isEqualTo("[false, SUMMARY]");
        new Actions(BROWSER.driver).sendKeys(Keys.TAB, Keys.ENTER).perform();
        BROWSER.await("stack", "ConsoleTest");
        new Actions(BROWSER.driver).sendKeys(Keys.ESCAPE).perform();

        String background = BROWSER.read("getComputedStyle(document.body).backgroundColor");
        BROWSER.find("#theme").sendKeys(Keys.ENTER);
        assertThat(BROWSER.read("getComputedStyle(document.body).backgroundColor")).isNotEqualTo(background);
        BROWSER.open(app.uri(CONSOLE));
        assertThat(BROWSER.read("getComputedStyle(document.body).backgroundColor")).isNotEqualTo(background);
    }

    @Test
    void theHeadlineSaysWhatIsWrongAndTheHeaderThatContactIsLost() {
        BROWSER.open(app.uri(CONSOLE));
        timeOut("GET /page");
        BROWSER.await("headline", "timeouts");
        app.bean(CircuitBreakerRegistry.class).circuitBreaker("price").transitionToOpenState();
        BROWSER.await("headline", "open circuit breaker");
        Extensions.of(runtime).shutdown().begin(ofHours(1), Duration.ZERO, Duration.ZERO);
        BROWSER.await("headline", "shutting down (draining)");

        app.close();
        BROWSER.await("summary", "contact lost");
        BROWSER.await("connection", "Connection lost");
    }

    @Test
    void theHeadlineGoesOnWhileTextIsSelectedAndThePageSaysWhatDoesNot() {
        BROWSER.open(app.uri(CONSOLE));
        BROWSER.driver.executeScript("getSelection().selectAllChildren(document.body)");
        timeOut("GET /page");

        BROWSER.await("headline", "timeouts: GET /page");
        assertThat(BROWSER.text("frozen")).contains("selected text");
        BROWSER.driver.executeScript("getSelection().empty()");
        BROWSER.await("findings", "GET /page");
        assertThat(BROWSER.text("frozen")).isEmpty();
    }

    @Test
    void onAPhoneThePageIsShortAndSlowTreesAreGroupedWithAllTheirTraceIds() {
        plant("GET /a/route/with/a/rather/long/template/{id}");
        try (var _ = MDC.putCloseable("traceId", "4bf92f3577b34da6a3ce929d0e0e4736")) {
            IntStream.range(0, 100).forEach(_ -> timeOut("GET /page"));
        }
        BROWSER.onAPhone(() -> {
            BROWSER.open(app.uri(CONSOLE));
            assertThat(BROWSER.number("document.documentElement.scrollHeight / innerHeight")).isLessThan(3);
            BROWSER.click("a[href='#slow-trees']");
            assertThat(BROWSER.text("slow")).startsWith("100 × GET /page · timed out").hasLineCount(1);

            BROWSER.driver.executeScript("document.querySelectorAll('details').forEach(each => each.open = true)");
            assertThat(BROWSER.text("slow").split("4bf92f3577b34da6a3ce929d0e0e4736", -1)).hasSize(101);
            assertThat(BROWSER.read("document.documentElement.scrollWidth")).isEqualTo("375");
            assertThat(BROWSER.number(least("td > div, #summary", "offsetWidth"))).isGreaterThan(200);
            assertThat(BROWSER.number(least("button, summary, nav a", "offsetHeight"))).isGreaterThanOrEqualTo(44);
            BROWSER.click("[aria-label='Stack of inner']");
            BROWSER.await("stack", "waitForever");
            assertThat(BROWSER.read("[...document.querySelectorAll('#stack, #stack pre')]"
                    + ".every(each => each.scrollWidth <= each.clientWidth)")).isEqualTo("true");
        });
    }

    private static String least(String selector, String size) {
        return "Math.min(...[...document.querySelectorAll('" + selector + "')].filter(each => each.checkVisibility())"
                + ".map(each => each." + size + "))";
    }

    @Test
    void aFindingLeadsToItsTreeAndAStallThatHasEndedToItsStack() {
        plant("export");
        AtomicBoolean stop = new AtomicBoolean();
        trees.add(runtime.spawnRoot("import", () -> runtime.runScope("parse", _ -> {
            while (!stop.get()) {
                Thread.onSpinWait();
            }
            waitForever();
        })));
        try {
            eventually(() -> runtime.snapshot().stalls().stream()
                    .anyMatch(stall -> "import > parse".equals(stall.task())));
        } finally {
            stop.set(true);
        }
        eventually(() -> runtime.snapshot().stalls().stream().noneMatch(StallSnapshot::ongoing));
        BROWSER.open(app.uri(CONSOLE));

        BROWSER.find("#findings [aria-label='Trees of import > parse']").click();
        BROWSER.awaitRefresh();
        assertThat(BROWSER.text("trees")).startsWith("import > parse").doesNotContain("export");
        BROWSER.click("#stalls [aria-label='Stack of import > parse']");
        assertThat(BROWSER.text("stack")).contains("ConsoleTest").doesNotContain("waitForever");
    }

    @Test
    void aPausedViewIsFilteredAsItWas() {
        plant("import");
        plant("export");
        BROWSER.open(app.uri(CONSOLE));
        BROWSER.await("count", "4 scopes");
        BROWSER.find("#pause").click();
        trees.forEach(Task::cancel);
        eventually(() -> trees.stream().allMatch(Task::isDone));

        BROWSER.find("#filter").sendKeys("Import > inner", Keys.ENTER);

        assertThat(BROWSER.text("trees")).startsWith("import > inner").doesNotContain("export");
    }

    @Test
    void aSelectionAndAPressOutlastARefresh() {
        plant("import");
        BROWSER.open(app.uri(CONSOLE));
        BROWSER.await("count", "2 scopes");

        BROWSER.driver.executeScript("getSelection().selectAllChildren(document.querySelector('#trees span'))");
        String selected = BROWSER.read("getSelection().toString()");
        BROWSER.awaitRefresh();
        assertThat(BROWSER.read("getSelection().toString()")).isEqualTo(selected).startsWith("task");

        BROWSER.driver.executeScript("getSelection().empty(); byId('trees').scrollIntoView({ block: 'center' })");
        new Actions(BROWSER.driver).clickAndHold(BROWSER.find("[aria-label='Stack of inner']")).perform();
        timeOut("a finding, which would move the button");
        BROWSER.awaitRefresh();
        new Actions(BROWSER.driver).release().perform();
        BROWSER.await("stack", "waitForever");
    }
}
