package dev.coppice.autoconfigure.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import java.net.http.HttpClient;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.tomcat.util.threads.VirtualThreadExecutor;
import org.eclipse.jetty.util.thread.VirtualThreadPool;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.JdkClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.autoconfigure.ClientHttpRequestFactoryBuilderCustomizer;
import org.springframework.boot.jetty.JettyWebServerFactory;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag("opens")
@Tag("slow")
class RequestThreadsTest {
    private static final String EXPLICIT = "coppice.scheduler.type=coppice";

    @ParameterizedTest
    @CsvSource({
        "tomcat, coppice, , true, tomcat-handler- on coppice",
        "tomcat, coppice, coppice.web.shedding.enabled=true, true, tomcat-handler- on coppice",
        "tomcat, coppice, coppice.scheduler.workers=1, true, tomcat-handler- on ForkJoinPool",
        "tomcat, coppice, , false, a platform thread",
        "tomcat, auto, , true, tomcat-handler- on ForkJoinPool",
        "jetty, coppice, , true, jetty- on coppice",
        "jetty, coppice, coppice.web.shedding.enabled=true, true, jetty- on coppice",
        "jetty, coppice, , false, a platform thread",
        "jetty, auto, , true, jetty- on ForkJoinPool"})
    void requestsRunWhereTheSettingsSay(String server, String type, String more, boolean virtual, String expected) {
        try (App app = App.start(Routes.class, "test.server=" + server, "coppice.scheduler.type=" + type,
                "spring.threads.virtual.enabled=" + virtual, more == null ? "test.nothing=more" : more)) {
            assertThat(app.get("/thread").body()).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tomcat", "jetty"})
    void anApplicationsOwnExecutorsStay(String server) {
        try (App app = App.start(OwnExecutors.class, "test.server=" + server, EXPLICIT,
                "spring.http.clients.imperative.factory=jdk")) {
            assertThat(app.get("/thread").body()).isEqualTo("own- on ForkJoinPool");
            assertThat(threadOfAClient(app)).isEqualTo("own- on ForkJoinPool");
        }
    }

    @ParameterizedTest
    @CsvSource({"coppice, coppice", "auto, ForkJoinPool"})
    void theJdksClientGoesWhereTheRequestsAre(String type, String carrier) {
        try (App app = App.start(Routes.class, "coppice.scheduler.type=" + type,
                "spring.http.clients.imperative.factory=jdk")) {
            assertThat(threadOfAClient(app)).isEqualTo("httpclient- on " + carrier);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tomcat", "jetty"})
    void theServerAnswersAfterTheRuntimeHasClosed(String server) {
        try (App app = App.start(Routes.class, "test.server=" + server, EXPLICIT)) {
            app.bean(TaskRuntime.class).close();
            assertThat(app.get("/actuator/health/liveness").statusCode()).isEqualTo(200);
        }
    }

    private static String threadOfAClient(App app) {
        HttpClient client = (HttpClient) new DirectFieldAccessor(
                app.bean(ClientHttpRequestFactoryBuilder.class).build()).getPropertyValue("httpClient");
        try (client) {
            return CompletableFuture.supplyAsync(new Routes()::thread, client.executor().orElseThrow()).join();
        }
    }

    @RestController
    static class Routes {
        @GetMapping("/thread")
        String thread() {
            Thread self = Thread.currentThread();
            return !self.isVirtual() ? "a platform thread"
                    : self.getName().replaceAll("\\d", "") + self.toString().replaceAll(".*@(\\w+).*", " on $1");
        }
    }

    static class OwnExecutors extends Routes {
        private final Executor own = new VirtualThreadExecutor("own-");

        @Bean
        WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> tomcat() {
            return factory -> factory.addProtocolHandlerCustomizers(handler -> handler.setExecutor(own));
        }

        @Bean
        WebServerFactoryCustomizer<JettyWebServerFactory> jetty() {
            return factory -> ((VirtualThreadPool) factory.getThreadPool()).setVirtualThreadsExecutor(own);
        }

        @Bean
        ClientHttpRequestFactoryBuilderCustomizer<JdkClientHttpRequestFactoryBuilder> client() {
            return builder -> builder.withExecutor(own);
        }
    }
}
