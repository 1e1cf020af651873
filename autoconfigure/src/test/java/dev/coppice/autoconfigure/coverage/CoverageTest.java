package dev.coppice.autoconfigure.coverage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import dev.coppice.spring.Limited;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

@ExtendWith(OutputCaptureExtension.class)
@Tag("slow")
class CoverageTest {

    @Test
    void theEndpointAndOneLineSayWhatIsCovered(CapturedOutput log) {
        try (App app = App.start(List.of(Plain.class, FinalSource.class), "coppice.scheduling.enabled=false")) {
            assertThat(log.getOut().lines().filter(line -> line.contains("Coppice covers"))).singleElement().asString()
                    .contains("covers requests, Kafka listeners, @Async, DataSource 'dataSource', the HTTP clients",
                            "Not covered: @Scheduled, because coppice.scheduling.enabled is false.",
                            "Not covered: DataSource 'sealed', because " + Sealed.class.getName() + " is final");
            assertThat(app.json("/actuator/runtime").get("coverage").toString()).contains(
                    "{\"subject\":\"@Async\",\"covered\":true}",
                    "{\"subject\":\"@Scheduled\",\"covered\":false,\"reason");
        }
    }

    @Test
    void startUpNamesEachLimitThatNothingIsSeenToUse(CapturedOutput log) {
        try (App _ = App.start(Annotated.class, "coppice.limits.inventory.adaptive=true",
                "coppice.limits.mail-server.permits=1", "coppice.limits.maps.permits=1",
                "coppice.limits.maps.hosts=maps.example.com")) {
            assertThat(log.getOut().lines().filter(line -> line.contains("is used by no host"))).singleElement()
                    .asString().contains("'inventory'", "coppice.limits.inventory.hosts");
        }
    }

    static class Annotated {
        @Limited("mailServer")
        public void send() {}
    }

    static Stream<Arguments> executors() {
        return Stream.of(
                Arguments.of(Object.class, "spring.threads.virtual.enabled=true", null),
                Arguments.of(Object.class, "spring.threads.virtual.enabled=false", "virtual threads are off"),
                Arguments.of(OwnExecutor.class, "spring.task.execution.mode=auto", "its own executor [mailer]"),
                Arguments.of(OwnExecutor.class, "spring.task.execution.mode=force", null),
                Arguments.of(OwnConfigurer.class, "spring.task.execution.mode=auto", "chooses its executor"),
                Arguments.of(QuietConfigurer.class, "spring.task.execution.mode=auto", null));
    }

    @ParameterizedTest
    @MethodSource("executors")
    void asyncIsSaidToBeCoveredExactlyIfItsCallsAreRoots(Class<?> beans, String setting, String reason) {
        try (App app = App.start(List.of(Plain.class, Mail.class, beans), setting,
                "spring.main.web-application-type=none")) {
            Coverage.Item async = app.bean(Coverage.class).items().stream()
                    .filter(item -> item.subject().equals("@Async")).findAny().orElseThrow();

            assertThat(async.covered()).isEqualTo(reason == null)
                    .isEqualTo(app.bean(Mail.class).send().join().equals("Mail.send"));
            assertThat(String.valueOf(async.reason())).contains(String.valueOf(reason));
        }
    }

    @Test
    void requestsOnWebFluxAreSaidNotToBeCovered() {
        try (App app = App.start(Object.class, "spring.main.web-application-type=reactive")) {
            assertThat(app.json("/actuator/runtime").at("/coverage/0/reason").asString()).contains("WebFlux");
        }
    }

    @EnableAutoConfiguration
    @EnableAsync
    @EnableScheduling
    static class Plain {}

    static class Mail {
        @Async
        CompletableFuture<String> send() {
            return CompletableFuture.completedFuture(Support.path());
        }
    }

    static class OwnExecutor {
        @Bean
        ThreadPoolTaskExecutor mailer() {
            return new ThreadPoolTaskExecutor();
        }
    }

    static class OwnConfigurer implements AsyncConfigurer {
        @Override
        public Executor getAsyncExecutor() {
            return Thread::startVirtualThread;
        }
    }

    static class QuietConfigurer implements AsyncConfigurer {}

    static class FinalSource {
        @Bean(defaultCandidate = false)
        Sealed sealed() {
            return new Sealed();
        }
    }

    static final class Sealed extends DriverManagerDataSource {}
}
