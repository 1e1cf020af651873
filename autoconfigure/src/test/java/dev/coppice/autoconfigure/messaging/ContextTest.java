package dev.coppice.autoconfigure.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;

/** A message carries the priority and tenant of its sender to its listener, if its broker is listed. */
@Tag("slow")
class ContextTest {

    private static void check(Broker broker, Class<? extends Listener> listener, String listed, Sender sender)
            throws Exception {
        for (String settings : List.of(listed + " true", listed + " false", "other true")) {
            String queue = "orders-" + settings.hashCode();
            broker.send(queue, List.of());
            try (App app = App.start(listener, Stream.concat(broker.settings().stream(), Stream.of("queue=" + queue,
                    "coppice.propagation.send-to=" + settings.split(" ", 2)[0],
                    "coppice.propagation.accept=" + settings.split(" ", 2)[1])).toArray(String[]::new))) {
                TaskRuntime runtime = app.bean(TaskRuntime.class);
                runtime.rootScope(RootScope.REQUEST, "checkout").priority(Priority.CRITICAL).tenant("Söhne; 1")
                        .run(_ -> sender.send(app, queue));
                runtime.rootScope(RootScope.REQUEST, "browse").run(_ -> sender.send(app, queue));

                BlockingQueue<String> seen = app.bean(listener).seen;
                assertThat(seen.poll(1, TimeUnit.MINUTES))
                        .isEqualTo(settings.equals(listed + " true") ? "CRITICAL Söhne; 1" : "NORMAL -");
                assertThat(seen.poll(1, TimeUnit.MINUTES)).isEqualTo("NORMAL -");
            }
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void throughKafka(@TempDir Path folder) throws Exception {
        try (Broker broker = Broker.kafka(folder)) {
            check(broker, OnKafka.class, "127.0.0.1",
                    (app, topic) -> app.bean(KafkaTemplate.class).send(topic, "key", "placed").get());
        }
    }

    @Test
    void throughRabbitMq() throws Exception {
        try (Broker broker = Broker.rabbit()) {
            check(broker, OnRabbit.class, "127.0.0.1",
                    (app, queue) -> app.bean(RabbitTemplate.class).convertAndSend(queue, "placed"));
        }
    }

    @Test
    void throughJms() throws Exception {
        try (Broker broker = Broker.artemis()) {
            check(broker, OnJms.class, "jms",
                    (app, queue) -> app.bean(JmsTemplate.class).convertAndSend(queue, "placed"));
        }
    }

    private interface Sender {

        void send(App app, String queue) throws Exception;
    }

    static class Listener {

        final BlockingQueue<String> seen = new LinkedBlockingQueue<>();

        void note() {
            seen.add(Tasks.priority() + " " + Tasks.tenant().orElse("-"));
        }
    }

    static class OnKafka extends Listener {

        @KafkaListener(id = "${queue}", topics = "${queue}")
        void on(String message) {
            note();
        }
    }

    static class OnRabbit extends Listener {

        @RabbitListener(queues = "${queue}")
        void on(String message) {
            note();
        }
    }

    static class OnJms extends Listener {

        @JmsListener(destination = "${queue}")
        void on(String message) {
            note();
        }
    }
}
