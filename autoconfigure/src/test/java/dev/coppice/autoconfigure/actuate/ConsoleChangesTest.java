package dev.coppice.autoconfigure.actuate;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;

import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Secured;
import dev.coppice.autoconfigure.Server;
import java.io.IOException;
import java.time.Instant;
import java.time.Year;
import java.time.ZoneId;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

/** Changes made from the console, in the surroundings that it meets. */
@Tag("slow")
class ConsoleChangesTest {

    private static final String CONSOLE = "/actuator/runtime/console";
    private static final String PERMITS = "coppice.limits.stock.permits";

    @RegisterExtension
    static final Browser BROWSER = new Browser();

    private static App start(Class<?> beans, String settings) {
        return App.start(beans, ("management.endpoint.runtimetuning.access=unrestricted "
                + "coppice.limits.stock.permits=1 " + settings).split(" "));
    }

    private static void signIn(App app, String user) {
        BROWSER.driver.get(app.uri(CONSOLE).toString());
        BROWSER.find("[name=username]").sendKeys(user);
        BROWSER.find("[name=password]").sendKeys("secret", Keys.ENTER);
        BROWSER.await("summary", "scheduler");
    }

    private static void setPermits(String value) {
        BROWSER.change(PERMITS, value, "");
    }

    private static void changeRevertAndCancel(App app, String user) {
        TaskRuntime runtime = app.bean(TaskRuntime.class);
        Task<Object> tree = runtime.spawnRoot("import", () -> runtime.scope("parse", scope -> {
            IntStream.range(0, 3).forEach(_ -> scope.spawn("row", () -> waitForever()));
            return waitForever();
        }));

        setPermits("0");
        BROWSER.await("outcome", "between 1 and 1000000");
        setPermits("9");
        BROWSER.await("overrides", "coppice.limits.stock.permits: 9");
        assertThat(BROWSER.text("overrides")).contains(user);
        assertThat(runtime.limit("stock").permits()).isEqualTo(9);
        BROWSER.click("#overrides button");
        BROWSER.await("overrides", "Nothing is overridden");
        assertThat(runtime.limit("stock").permits()).isOne();
        assertThat(BROWSER.read("document.activeElement.innerText")).isEqualTo("Settings");

        BROWSER.await("count", "5 scopes");
        BROWSER.find("#filter").sendKeys("row");
        BROWSER.await("count", "3 scopes");
        BROWSER.find("[data-action=cancel]").sendKeys(Keys.ENTER);
        eventually(() -> catchThrowable(() -> BROWSER.driver.switchTo().alert()) == null);
        assertThat(BROWSER.driver.switchTo().alert().getText()).contains("Cancel \"import\"", "4 tasks or scopes");
        BROWSER.driver.switchTo().alert().accept();
        eventually(tree::isDone);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "test.spa=true", "spring.main.web-application-type=reactive"})
    void behindSpringSecurityWithCsrfOn(String settings) {
        Class<?> security = settings.endsWith("reactive") ? Secured.Reactive.class : Secured.Servlets.class;
        try (App app = start(security, settings)) {
            signIn(app, "ann");

            assertThat(BROWSER.driver.executeAsyncScript("fetch('/actuator/runtimetuning/limits/stock', "
                    + "{ method: 'DELETE' }).then(answer => arguments[0](answer.status))")).isEqualTo(403L);
            changeRevertAndCancel(app, "ann");
        }
    }

    @Test
    void behindHttpBasicWithoutASession() {
        try (App app = start(Secured.Servlets.class, "test.basic=true")) {
            BROWSER.open(app.uri(CONSOLE + "/").toString().replace("//", "//ann:secret@"));

            changeRevertAndCancel(app, "ann");
        }
    }

    @Test
    void aReaderIsOfferedNoChange() {
        try (App app = start(Secured.Servlets.class, "")) {
            Task<Object> tree = app.bean(TaskRuntime.class).spawnRoot("import", () -> waitForever());
            signIn(app, "bob");

            assertThat(BROWSER.text("overrides")).isEqualTo("Nothing is overridden.");
            assertThat(BROWSER.find("#change").isDisplayed()).isFalse();
            assertThat(BROWSER.text("trees")).contains("import").doesNotContain("cancel");
            tree.cancel();
        }
    }

    @Test
    void readOnlyAccessShowsTheOverridesAndNoControls() {
        try (App app = App.start(Secured.Servlets.class, "management.endpoint.runtimetuning.access=read-only")) {
            signIn(app, "ann");

            assertThat(BROWSER.text("overrides")).isEqualTo("Nothing is overridden.");
            assertThat(BROWSER.find("#change").isDisplayed()).isFalse();
        }
    }

    @Test
    void anExpiredSessionIsSaidSoAndChangesNothing() {
        try (App app = start(Secured.Servlets.class, "")) {
            signIn(app, "ann");
            BROWSER.driver.manage().deleteAllCookies();

            BROWSER.await("headline", "Your session has ended");
            setPermits("9");
            BROWSER.await("outcome", "Nothing was changed (your session has ended)");
            assertThat(app.bean(TaskRuntime.class).limit("stock").permits()).isOne();
            BROWSER.click("#headline a");
            eventually(() -> BROWSER.driver.getCurrentUrl().endsWith("/login"));
        }
    }

    @Test
    void aSharedLimitIsChangedForAllReplicas() throws Exception {
        try (Server redis = Server.redis()) {
            String shared = "test.with=data.redis spring.data.redis.host=127.0.0.1 spring.data.redis.port="
                    + redis.port() + " spring.application.name=shop coppice.limits.price.fleet-permits=30";
            try (App app = start(Secured.Servlets.class, shared); App other = start(Object.class, shared)) {
                signIn(app, "ann");
                BROWSER.change("coppice.limits.price.fleet-permits", "50", "1 hour");

                BROWSER.await("outcome", "fleet-permits is now 50. That ends on");
                BROWSER.await("shares", "50 permits in all");
                eventually(() -> other.json("/actuator/runtime").at("/fleet/limits/price/total").asInt() == 50);
                BROWSER.click("#overrides button");
                BROWSER.await("outcome", "fleet-permits has been reverted to 30.");
                eventually(() -> other.json("/actuator/runtime").at("/fleet/limits/price/total").asInt() == 30);
            }
        }
    }

    @Test
    void aTimeNeedsAUnitAndIsRepeatedAsItWasUnderstood() {
        try (App app = start(Object.class, "coppice.web.paths[0].pattern=/reports/**")) {
            BROWSER.open(app.uri(CONSOLE));
            String timeout = "coppice.web.paths[0].request-timeout";
            BROWSER.change(timeout, "10", "");
            BROWSER.await("outcome", "Give 10 a unit");
            BROWSER.change(timeout, "10 s", "30");
            BROWSER.await("outcome", "Give 30 a unit");
            assertThat(app.json("/actuator/runtimetuning").get("overrides")).isEmpty();

            BROWSER.change(timeout, "1.5 Minutes", "30 min");
            BROWSER.await("outcome", "/reports/** is now 90s.");
            assertThat(BROWSER.text("outcome")).contains("in 30 min");
            BROWSER.change(timeout, "0", "2 days");
            BROWSER.await("overrides", "in 2 days");
            assertThat(BROWSER.text("overrides")).contains("/reports/**", Year.from(Instant.parse(
                    app.json("/actuator/runtimetuning").at("/overrides/0/expiresAt").asString())
                    .atZone(ZoneId.systemDefault())).toString());
        }
    }

    @Test
    void aFailedPollKeepsTheFormAndALostAnswerIsNoFailure() throws IOException {
        AtomicBoolean pollsFail = new AtomicBoolean();
        try (App app = start(Object.class, ""); Front proxy = new Front(exchange -> {
            boolean write = exchange.getRequestMethod().equals("POST");
            if (write || (pollsFail.get() && exchange.getRequestURI().getPath().endsWith("tuning"))) {
                Front.ask(exchange, app);
                Front.answer(exchange, 504, "text/plain", "The proxy has given up.");
            } else {
                Front.forward(exchange, app);
            }
        })) {
            BROWSER.open(proxy.address() + Front.PREFIX + CONSOLE);
            BROWSER.click("option[data-key='" + PERMITS + "']");
            BROWSER.find("#value").sendKeys("9");
            pollsFail.set(true);
            BROWSER.awaitRefresh();
            pollsFail.set(false);
            BROWSER.awaitRefresh();
            BROWSER.find("#value").sendKeys(Keys.ENTER);

            BROWSER.await("outcome", "may or may not have been done");
            BROWSER.await("overrides", PERMITS + ": 9");
        }
    }

    @Test
    void anAnswerThatOutlastsSeveralPollsIsWaitedFor() throws IOException {
        CompletableFuture<Void> answer = new CompletableFuture<>();
        try (App app = start(Object.class, ""); Front proxy = new Front(exchange -> {
            if (exchange.getRequestMethod().equals("POST")) {
                answer.join();
            }
            Front.forward(exchange, app);
        })) {
            BROWSER.open(proxy.address() + Front.PREFIX + CONSOLE);
            setPermits("9");
            IntStream.range(0, 3).forEach(_ -> BROWSER.awaitRefresh());
            String meanwhile = BROWSER.text("outcome");
            answer.complete(null);

            assertThat(meanwhile).startsWith("Waiting for the answer");
            BROWSER.await("outcome", PERMITS + " is now 9.");
        }
    }

    @Test
    void aRestartIsMentionedWithTheOverridesThatItDropped() throws IOException {
        try (App first = start(Object.class, ""); App second = start(Object.class, "")) {
            AtomicReference<App> serving = new AtomicReference<>(first);
            try (Front proxy = new Front(exchange -> Front.forward(exchange, serving.get()))) {
                BROWSER.open(proxy.address() + Front.PREFIX + CONSOLE);
                setPermits("9");
                BROWSER.await("overrides", PERMITS + ": 9");
                serving.set(second);

                BROWSER.await("restart", "does not have these overrides: " + PERMITS + " = 9.");
            }
        }
    }

    @Test
    void theFormStaysWhereItIsAsFindingsAppear() {
        try (App app = start(Object.class, "")) {
            BROWSER.open(app.uri(CONSOLE));
            BROWSER.find("#value").sendKeys("9");
            String place = "document.getElementById('value').getBoundingClientRect().top";
            double before = BROWSER.number(place);
            catchThrowable(() -> app.bean(TaskRuntime.class).rootScope("request", "GET /page").timeout(ofMillis(1))
                    .run(_ -> waitForever()));
            BROWSER.await("timeline", "timeouts: GET /page");

            assertThat(BROWSER.number(place)).isCloseTo(before, within(2.0));
        }
    }

    @Test
    void behindAProxyWithAPrefixAndWithItsPathMapped() throws IOException {
        try (App app = start(Object.class, "management.endpoints.web.path-mapping.runtimetuning=knobs");
                Front proxy = new Front(exchange -> Front.forward(exchange, app))) {
            BROWSER.open(proxy.address() + Front.PREFIX + CONSOLE + "/");

            changeRevertAndCancel(app, "anonymous");
        }
    }

    @Test
    void aPageFromAnotherOriginChangesNothingEvenIfCorsAllowsIt() throws IOException {
        try (App app = start(Object.class, "management.endpoints.web.cors.allowed-origins=* "
                + "management.endpoints.web.cors.allowed-methods=* management.endpoints.web.cors.allowed-headers=*");
                Front other = new Front(exchange -> Front.answer(exchange, 200, "text/html", "<p>Another site</p>"))) {
            BROWSER.driver.get(other.address());

            assertThat(BROWSER.driver.executeAsyncScript("""
                    const [url, done] = arguments;
                    const post = options => fetch(url + '?permits=9', { method: 'POST', ...options });
                    Promise.all([post({ mode: 'no-cors' }), post({ headers: { 'Content-Type': 'application/json' } })])
                        .then(answers => done(answers[1].status));
                    """, app.uri("/actuator/runtimetuning/limits/stock").toString())).isEqualTo(403L);
            assertThat(app.bean(TaskRuntime.class).limit("stock").permits()).isOne();
        }
    }
}
