package dev.coppice.autoconfigure.shutdown;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.ShutdownReport;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Kafka;
import dev.coppice.autoconfigure.Server;
import dev.coppice.snapshot.RuntimeSnapshot;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.annotation.EnableRabbit;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.annotation.EnableJms;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** A listener with a backlog, on each broker, when its application shuts down. */
class ListenersTest {
    private static final List<String> BACKLOG = IntStream.range(0, 20).mapToObj(Integer::toString).toList();
    private static Kafka kafka;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        kafka = Kafka.start(folder);
    }

    @AfterAll
    static void stop() {
        kafka.close();
    }

    private static App kafkaApp(String topic, String... settings) {
        return start(OnKafka.class, Stream.concat(Stream.of(settings), Stream.of("topic=" + topic,
                "spring.kafka.bootstrap-servers=" + kafka.address(),
                "spring.kafka.consumer.auto-offset-reset=earliest")).toArray(String[]::new));
    }

    private static String kafkaBacklog(String topic) {
        try (Producer<String, String> producer = new KafkaProducer<>(Map.of("bootstrap.servers",
                kafka.address()), new StringSerializer(), new StringSerializer())) {
            BACKLOG.forEach(message -> producer.send(new ProducerRecord<>(topic, message)));
        }
        return topic;
    }

    private static App start(Class<?> listener, String... settings) {
        return App.start(List.of(App.WithoutDatabase.class, Events.class, listener), settings);
    }

    /** Closes the application during its first message, and returns the messages that it handled. */
    private static List<String> closeDuringTheFirst(App app, Class<? extends Lifecycle> registry) throws Exception {
        Handler handler = app.bean(Handler.class);
        List<String> events = app.bean(Events.class).fired();
        Lifecycle listeners = app.bean(registry);
        eventually(() -> handler.rows.size() == 1);
        Thread closer = Thread.ofPlatform().start(app.context()::close);
        eventually(() -> !listeners.isRunning() && catchThrowable(() -> app.get("/")) != null);
        handler.release.complete(null);
        closer.join();
        app.close();
        assertThat(events).containsExactlyInAnyOrderElementsOf(handler.rows);
        return handler.rows;
    }

    private static void theNextInstanceGetsTheRest(App next) {
        try (next) {
            Handler handler = next.bean(Handler.class);
            handler.release.complete(null);
            eventually(() -> handler.rows.size() >= BACKLOG.size() - 1);
            assertThat(handler.rows).containsExactlyInAnyOrderElementsOf(BACKLOG.subList(1, BACKLOG.size()));
        }
    }

    @Test
    void kafkaStopsAfterItsCurrentRecordAndDoesNotDelayTheWebServer() throws Exception {
        App app = kafkaApp(kafkaBacklog("orders"), "spring.lifecycle.timeout-per-shutdown-phase=1h");
        assertThat(closeDuringTheFirst(app, KafkaListenerEndpointRegistry.class)).containsExactly("0");
        theNextInstanceGetsTheRest(kafkaApp("orders"));
    }

    @Test
    void aConsumerThatCommitsByItselfFinishesItsPoll() throws Exception {
        App app = kafkaApp(kafkaBacklog("auto"), "spring.kafka.consumer.enable-auto-commit=true");
        assertThat(closeDuringTheFirst(app, KafkaListenerEndpointRegistry.class)).isEqualTo(BACKLOG);
    }

    @Test
    void listenersStopAtOnceWhileTheWebServerWaitsOutTheDelay() throws Exception {
        try (App app = kafkaApp(kafkaBacklog("delay"), "coppice.shutdown.delay=10m", "coppice.shutdown.timeout=1h")) {
            Lifecycle listeners = app.bean(KafkaListenerEndpointRegistry.class);
            app.bean(Handler.class).release.complete(null);
            Thread closer = Thread.ofPlatform().start(app.context()::close);
            eventually(() -> !listeners.isRunning());
            assertThat(app.get("/").statusCode()).isEqualTo(404);
            closer.interrupt();
            closer.join();
        }
    }

    @Test
    void aListenerThatOutlastsTheBudgetIsInTheReport() {
        App app = kafkaApp(kafkaBacklog("stuck"), "coppice.shutdown.timeout=500ms");
        Handler handler = app.bean(Handler.class);
        TaskRuntime runtime = app.bean(TaskRuntime.class);
        eventually(() -> handler.rows.size() == 1);
        runtime.shutdownToken().onCancel(() -> {
            eventually(() -> runtime.snapshot().state() == RuntimeSnapshot.State.TERMINATED);
            handler.release.complete(null);
        });
        app.close();
        assertThat(runtime.shutdown(Duration.ZERO).stuck()).map(ShutdownReport.Stuck::path)
                .hasSize(2).allMatch(path -> path.contains("KafkaListener"));
    }

    @Test
    void rabbitStopsAfterItsCurrentMessage() throws Exception {
        try (Server broker = Server.rabbitMq()) {
            CachingConnectionFactory connections = new CachingConnectionFactory("127.0.0.1", broker.port());
            new RabbitAdmin(connections).declareQueue(new Queue("orders"));
            RabbitTemplate template = new RabbitTemplate(connections);
            BACKLOG.forEach(message -> template.convertAndSend("orders", message));
            String[] settings = {"port=" + broker.port(), "spring.lifecycle.timeout-per-shutdown-phase=1h"};
            assertThat(closeDuringTheFirst(start(OnRabbit.class, settings), RabbitListenerEndpointRegistry.class))
                    .containsExactly("0");
            theNextInstanceGetsTheRest(start(OnRabbit.class, settings));
            connections.destroy();
        }
    }

    @Test
    void jmsStopsAfterItsCurrentMessage() throws Exception {
        EmbeddedActiveMQ broker = new EmbeddedActiveMQ().setConfiguration(new ConfigurationImpl()
                .setPersistenceEnabled(false).setSecurityEnabled(false).addAcceptorConfiguration("vm", "vm://0"));
        broker.start();
        try (ActiveMQConnectionFactory connections = new ActiveMQConnectionFactory("vm://0")) {
            BACKLOG.forEach(message -> new JmsTemplate(connections).convertAndSend("orders", message));
            App app = start(OnJms.class, "spring.lifecycle.timeout-per-shutdown-phase=1h");
            assertThat(closeDuringTheFirst(app, JmsListenerEndpointRegistry.class)).containsExactly("0");
            theNextInstanceGetsTheRest(start(OnJms.class));
        } finally {
            broker.stop();
        }
    }

    @EnableAsync
    static class Events {
        private final List<String> fired = new CopyOnWriteArrayList<>();

        @Async
        public void fire(String message) {
            fired.add(message);
        }

        public List<String> fired() {
            return fired;
        }
    }

    abstract static class Handler {
        final List<String> rows = new CopyOnWriteArrayList<>();
        final CompletableFuture<Void> release = new CompletableFuture<>();

        @Autowired
        Events events;

        void handle(String message) {
            rows.add(message);
            release.join();
            events.fire(message);
        }
    }

    static class OnKafka extends Handler {
        @KafkaListener(topics = "${topic}", groupId = "${topic}")
        void receive(String message) {
            handle(message);
        }
    }

    @EnableRabbit
    static class OnRabbit extends Handler {
        @Bean
        static CachingConnectionFactory connections(@Value("${port}") int port) {
            return new CachingConnectionFactory("127.0.0.1", port);
        }

        @Bean
        static SimpleRabbitListenerContainerFactory rabbitListenerContainerFactory(CachingConnectionFactory source) {
            SimpleRabbitListenerContainerFactory factory = new SimpleRabbitListenerContainerFactory();
            factory.setConnectionFactory(source);
            factory.setContainerCustomizer(container -> container.setShutdownTimeout(3_600_000));
            return factory;
        }

        @RabbitListener(queues = "orders")
        void receive(String message) {
            handle(message);
        }
    }

    @EnableJms
    static class OnJms extends Handler {
        @Bean
        static DefaultJmsListenerContainerFactory jmsListenerContainerFactory() {
            DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
            factory.setConnectionFactory(new ActiveMQConnectionFactory("vm://0"));
            factory.setSessionTransacted(true);
            return factory;
        }

        @JmsListener(destination = "orders")
        void receive(String message) {
            handle(message);
        }
    }
}
