package dev.coppice.autoconfigure.actuate;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.waitForever;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Secured;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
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
        BROWSER.find("option[data-key='coppice.limits.stock.permits']").click();
        BROWSER.find("#value").clear();
        BROWSER.find("#value").sendKeys(value, Keys.ENTER);
    }

    private static void changeRevertAndCancel(App app, String user) {
        TaskRuntime runtime = app.bean(TaskRuntime.class);
        Task<Object> tree = runtime.spawnRoot("import", () -> waitForever());

        setPermits("0");
        BROWSER.await("outcome", "between 1 and 1000000");
        setPermits("9");
        BROWSER.await("overrides", "coppice.limits.stock.permits: 9");
        assertThat(BROWSER.text("overrides")).contains(user);
        assertThat(runtime.limit("stock").permits()).isEqualTo(9);
        BROWSER.find("#overrides button").click();
        BROWSER.await("overrides", "Nothing is overridden");
        assertThat(runtime.limit("stock").permits()).isOne();

        BROWSER.await("trees", "import");
        BROWSER.find("[data-action=cancel]").sendKeys(Keys.ENTER);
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
    void behindAProxyWithAPrefixAndWithItsPathMapped() throws IOException {
        try (App app = start(Object.class, "management.endpoints.web.path-mapping.runtimetuning=knobs");
                Front proxy = new Front(exchange -> forward(exchange, app))) {
            BROWSER.open(proxy.address() + "/shop" + CONSOLE + "/");

            changeRevertAndCancel(app, "anonymous");
        }
    }

    @Test
    void aPageFromAnotherOriginChangesNothingEvenIfCorsAllowsIt() throws IOException {
        try (App app = start(Object.class, "management.endpoints.web.cors.allowed-origins=* "
                + "management.endpoints.web.cors.allowed-methods=* management.endpoints.web.cors.allowed-headers=*");
                Front other = new Front(exchange -> answer(exchange, 200, "text/html", "<p>Another site</p>"))) {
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

    private static void forward(HttpExchange exchange, App app) throws IOException {
        String path = exchange.getRequestURI().toString();
        if (!path.startsWith("/shop/actuator/")) {
            answer(exchange, 404, "text/plain", "Not beneath the prefix.");
            return;
        }
        String[] headers = Stream.of("Accept", "Origin", "Sec-Fetch-Site")
                .filter(exchange.getRequestHeaders()::containsKey)
                .flatMap(name -> Stream.of(name, exchange.getRequestHeaders().getFirst(name))).toArray(String[]::new);
        HttpResponse<String> response = app.call(exchange.getRequestMethod(), path.substring("/shop".length()),
                new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8), headers);
        answer(exchange, response.statusCode(), response.headers().firstValue("Content-Type").orElseThrow(),
                response.body());
    }

    private static void answer(HttpExchange exchange, int status, String type, String body) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", type);
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(StandardCharsets.UTF_8));
        }
    }

    /** Another server on loopback. */
    private record Front(HttpServer server) implements AutoCloseable {
        Front(HttpHandler handler) throws IOException {
            this(HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", handler));
            server.start();
        }

        String address() {
            return "http://127.0.0.1:" + server.getAddress().getPort();
        }

        @Override
        public void close() {
            server.stop(0);
        }
    }
}
