package dev.coppice.autoconfigure.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.Support;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.env.SystemEnvironmentPropertySource;

@ExtendWith(OutputCaptureExtension.class)
class ListenersSettingsTest {
    private final ApplicationContextRunner runner =
            Support.runner().withPropertyValues("coppice.kafka.timeout=60m", "coppice.kafka.enabled=false");

    private static long minutesOf(ApplicationContext context, String id) {
        Listeners listeners = new Listeners(
                context.getBean(TaskRuntime.class), "kafka", context.getBean(CoppiceProperties.class).kafka(), false);
        AtomicLong minutes = new AtomicLong();
        listeners.add(id, context.getBean("coppiceDrain", SmartLifecycle.class)).redeliverable(true)
                .run(() -> minutes.set(Tasks.remaining().map(left -> left.plusSeconds(30).toMinutes()).orElse(0L)));
        listeners.warnOfUnknownIds();
        return minutes.get();
    }

    @ParameterizedTest
    @CsvSource({"orderEvents.timeout=7m,7", "order-events.timeout=7m,7", "order.events.timeout=PT7M,7",
            "[order.events].timeout=7m,7", "order-events.timeout=0,0"})
    void aListenersOwnTimeoutIsFoundHoweverItsIdIsSpelt(String setting, long minutes, CapturedOutput output) {
        runner.withPropertyValues("coppice.kafka.listeners." + setting)
                .run(context -> assertThat(minutesOf(context, "orderEvents")).isEqualTo(minutes));
        assertThat(output).doesNotContain("no listener");
    }

    @Test
    void anEnvironmentVariableComesFirst() {
        runner.withPropertyValues("coppice.kafka.listeners.order-events.timeout=1m")
                .withInitializer(context -> context.getEnvironment().getPropertySources().addFirst(
                        new SystemEnvironmentPropertySource("test-systemEnvironment",
                                Map.of("COPPICE_KAFKA_LISTENERS_ORDER_EVENTS_TIMEOUT", "7m"))))
                .run(context -> assertThat(minutesOf(context, "order-events")).isEqualTo(7));
    }

    @Test
    void anIdThatNoListenerHasIsAWarning(CapturedOutput output) {
        runner.withPropertyValues("coppice.kafka.listeners.odrers.timeout=7m")
                .run(context -> assertThat(minutesOf(context, "orders")).isEqualTo(60));
        assertThat(output).contains("coppice.kafka.listeners.odrers.timeout is set, but no listener has that id");
    }
}
