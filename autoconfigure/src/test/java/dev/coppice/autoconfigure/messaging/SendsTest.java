package dev.coppice.autoconfigure.messaging;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.Action;
import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Server;
import dev.coppice.spi.Caller;
import dev.coppice.test.ManualClock;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.connection.ConnectionBlockedEvent;
import org.springframework.amqp.rabbit.connection.ConnectionUnblockedEvent;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.context.event.EventListener;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.jms.core.JmsClient;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** A send to a broker is an effect, and is never interrupted. */
class SendsTest {

    private static App start(Broker broker) {
        return App.start(Object.class, broker.settings().toArray(String[]::new));
    }

    private static void assertIsAnEffect(App app, Action<Exception> send) throws Exception {
        RootScope root = app.bean(TaskRuntime.class).rootScope(RootScope.REQUEST, "POST /orders");
        root.run(_ -> send.run());
        assertThat(root.hasEffects()).isTrue();
    }

    private static void assertIsNamed(App app, String kind, String subject, Action<Exception> send) throws Exception {
        TaskRuntime runtime = app.bean(TaskRuntime.class);
        runtime.rootScope("named", "send").run(_ -> send.run());
        assertThat(runtime.snapshot().profiles()).filteredOn(profile -> profile.kind().equals("named"))
                .flatExtracting(profile -> profile.total().waits()).extracting("kind", "subject")
                .containsExactly(tuple(kind, subject));
    }

    @Test
    @SuppressWarnings("unchecked")
    void toKafka(@TempDir Path folder) throws Exception {
        try (Broker broker = Broker.kafka(folder); App app = start(broker)) {
            assertIsAnEffect(app, () -> app.bean(KafkaTemplate.class).send("orders", "placed").get());
            assertIsNamed(app, "kafka", "orders", () -> app.bean(KafkaTemplate.class).send("orders", "paid").get());
        }
    }

    @Test
    void toJmsAlsoInATransactionWhichStillRollsBack() throws Exception {
        try (Broker broker = Broker.artemis(); App app = start(broker)) {
            JmsTemplate template = app.bean(JmsTemplate.class);
            TransactionTemplate transactions =
                    new TransactionTemplate(new JmsTransactionManager(app.bean(jakarta.jms.ConnectionFactory.class)));
            assertIsAnEffect(app, () -> transactions.executeWithoutResult(transaction -> {
                template.convertAndSend("orders", "rolled back");
                transaction.setRollbackOnly();
            }));
            assertIsAnEffect(app, () -> app.bean(JmsClient.class).destination("orders").send("first"));
            assertIsAnEffect(app, () -> template.convertAndSend("orders", "second"));
            assertThat(template.receiveAndConvert("orders")).isEqualTo("first");
            assertIsNamed(app, "jms", null, () -> template.convertAndSend("orders", "third"));
        }
    }

    @Test
    void toRabbitMqWhoseMemoryAlarmBlocksThemPastTheirDeadlines() throws Exception {
        try (Server server = Server.rabbitMq(); App app = App.start(Blocked.class, "test.with=amqp,rabbitmq",
                "spring.rabbitmq.addresses=127.0.0.1:" + server.port())) {
            RabbitTemplate template = app.bean(RabbitTemplate.class);
            AmqpAdmin admin = app.bean(AmqpAdmin.class);
            admin.declareQueue(new Queue("orders"));
            assertIsAnEffect(app, () -> template.convertAndSend("nowhere", "placed"));
            assertIsNamed(app, "rabbit", "amq.topic", () -> template.convertAndSend("amq.topic", "nowhere", "paid"));
            assertThat(app.bean(MeterRegistry.class).find("spring.rabbit.template").meters()).isEmpty();
            try (App observed = App.start(Object.class, "test.with=amqp,rabbitmq",
                    "spring.rabbitmq.addresses=127.0.0.1:" + server.port(),
                    "spring.rabbitmq.template.observation-enabled=true")) {
                assertIsNamed(observed, "rabbit", null,
                        () -> observed.bean(RabbitTemplate.class).convertAndSend("nowhere", "paid"));
                assertThat(observed.bean(MeterRegistry.class).get("spring.rabbit.template").timer().count()).isOne();
            }
            AtomicInteger sent = new AtomicInteger();
            for (Thread.Builder threads : List.of(Thread.ofVirtual(), Thread.ofPlatform())) {
                server.control("rabbitmqctl", "set_vm_memory_high_watermark", "0");
                ManualClock clock = new ManualClock();
                try (TaskRuntime runtime = clock.build(TaskRuntime.builder())) {
                    CompletableFuture<Caller> caller = new CompletableFuture<>();
                    Thread sender = threads.start(() -> runtime.runScope("GET /orders", Duration.ofSeconds(5), _ -> {
                        caller.complete(Caller.current());
                        while (caller.join().cancellation() == null) {
                            template.convertAndSend("orders", new byte[1 << 20]);
                            sent.incrementAndGet();
                        }
                        sent.addAndGet(1000);
                    }));
                    eventually(() -> app.bean(Blocked.class).isBlocked && isWriting(sender));
                    clock.advance(Duration.ofSeconds(5));
                    server.control("rabbitmqctl", "set_vm_memory_high_watermark", "0.9");
                    sender.join();
                }
            }
            assertThat(sent).as("neither sender has failed").hasValueGreaterThan(2000);
            eventually(() -> admin.getQueueInfo("orders").getMessageCount() == sent.get() - 2000);
        }
    }

    private static boolean isWriting(Thread sender) {
        return Stream.of(sender.getStackTrace()).anyMatch(frame -> frame.getMethodName().equals("implWrite"));
    }

    static class Blocked {
        volatile boolean isBlocked;

        @EventListener
        void blocked(ConnectionBlockedEvent event) {
            isBlocked = true;
        }

        @EventListener
        void unblocked(ConnectionUnblockedEvent event) {
            isBlocked = false;
        }
    }
}
