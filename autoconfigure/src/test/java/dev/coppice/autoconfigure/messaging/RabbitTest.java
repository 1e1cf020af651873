package dev.coppice.autoconfigure.messaging;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.coppice.autoconfigure.App;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.ContainerCustomizer;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.api.RabbitListenerErrorHandler;
import org.springframework.amqp.rabbit.retry.MessageRecoverer;
import org.springframework.amqp.rabbit.transaction.RabbitTransactionManager;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.messaging.handler.annotation.Header;

class RabbitTest extends BrokerContract {
    private static final String ID = "order.events";
    private static final String SIMPLE = "spring.rabbitmq.listener.simple.";

    @Override
    String name() {
        return "rabbit";
    }

    @Override
    Broker startBroker(Path folder) throws Exception {
        return Broker.rabbit();
    }

    @Override
    Lifecycle container(App app) {
        return app.bean(RabbitListenerEndpointRegistry.class).getListenerContainer(ID);
    }

    @Override
    List<Variant> variants() {
        return List.of(
                new Variant("Boot's retry", Retried.class, SIMPLE + "retry.enabled=true",
                        SIMPLE + "retry.max-retries=1", SIMPLE + "retry.initial-interval=1ms"),
                new Variant("its own error handler", OwnHandler.class, SIMPLE + "default-requeue-rejected=false"),
                new Variant("a declared direct container", Direct.class),
                new Variant("a batch in a transaction", Batches.class));
    }

    @Override
    List<Variant> withDefaultErrorHandling() {
        return List.of(
                new Variant("a simple container", Plain.class),
                new Variant("a direct container", Plain.class, "spring.rabbitmq.listener.type=direct"));
    }

    @Override
    List<Variant> thatCannotRedeliver() {
        return List.of(
                new Variant("no acknowledgement", Plain.class, SIMPLE + "acknowledge-mode=none"),
                new Variant("its own acknowledgement", AcknowledgesFirst.class, SIMPLE + "acknowledge-mode=manual"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"simple", "direct"})
    void withoutAcknowledgementsAllThatIsPrefetchedIsHandledEvenAfterTheDrain(String type) {
        List<String> backlog = IntStream.range(0, 200).mapToObj(Integer::toString).toList();
        String queue = queueOf(Work.OUTLASTS_THE_DRAIN);
        broker.send(queue, backlog);
        App app = start(new Variant("", Plain.class), queue, "spring.rabbitmq.listener.type=" + type,
                "spring.rabbitmq.listener." + type + ".acknowledge-mode=none",
                "coppice.shutdown.timeout=60s", "coppice.shutdown.cleanup=59900ms");
        Work work = app.bean(Work.class);
        try (app) {
            eventually(() -> !work.begun.isEmpty()
                    && app.bean(AmqpAdmin.class).getQueueInfo(queue).getMessageCount() == 0);
        }
        assertThat(work.handled).containsAll(backlog);
        assertThat(work.paths).containsExactly(ID);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, Integer.MAX_VALUE - 1})
    void aReplyContainerWithALowerPhaseServesAListenerThatIsInFlight(int phase) throws InterruptedException {
        String requests = queueOf();
        App app = start(new Variant("", Asking.class), queueOf("question"), "requests=" + requests,
                "replies=" + queueOf(), "phase=" + phase, "coppice.shutdown.timeout=1h");
        Asking asking = app.bean(Asking.class);
        RabbitTemplate responder = app.context().getBean("responder", RabbitTemplate.class);
        Lifecycle listener = container(app);
        Message request = responder.receive(requests, 30_000);
        Thread closer = Thread.ofPlatform().start(app::close);
        eventually(() -> !listener.isRunning() && closer.getState() == Thread.State.TIMED_WAITING);

        responder.send(request.getMessageProperties().getReplyTo(), request);
        closer.join();
        assertThat(asking.handled).containsExactly("question");
    }

    @Test
    void aBusyListenerWithALowPhaseDoesNotHoldUpTheDrain() {
        App app = start(new Variant("", StopsLate.class), queueOf("first"), "coppice.shutdown.timeout=1h");
        Work work = app.bean(Work.class);
        try (app) {
            eventually(() -> !work.begun.isEmpty());
        }
        assertThat(work.handled).containsExactly("first", "saw its container stop");
    }

    @Test
    void aListenerThatOutlastsTheContainersOwnWaitIsNotCutOff() throws InterruptedException {
        String queue = queueOf("first");
        App app = start(new Variant("", Held.class), queue);
        Held held = app.bean(Held.class);
        eventually(() -> !held.handled.isEmpty());
        SimpleMessageListenerContainer container = (SimpleMessageListenerContainer) container(app);
        container.setShutdownTimeout(1);
        Thread closer = Thread.ofPlatform().start(app::close);
        eventually(() -> !container.isRunning());
        assertThat(container).extracting("shutdownTimeout", InstanceOfAssertFactories.LONG).isGreaterThan(5000);
        held.release.complete(null);
        closer.join();
        broker.send(queue, List.of("second"));
        try (App next = start(variants().getFirst(), queue)) {
            eventually(() -> !next.bean(Work.class).handled.isEmpty());
            assertThat(next.bean(Work.class).handled).containsExactly("second");
        }
    }

    static class Plain extends Work {
        @RabbitListener(id = ID, queues = "${queue}")
        void receive(String message) {
            handle(message);
        }
    }

    static class AcknowledgesFirst extends Work {
        @RabbitListener(id = ID, queues = "${queue}")
        void receive(String message, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag) throws IOException {
            channel.basicAck(tag, false);
            handle(message);
        }
    }

    static class StopsLate extends Plain {
        @Autowired
        ObjectProvider<RabbitListenerEndpointRegistry> registry;

        @Bean
        ContainerCustomizer<SimpleMessageListenerContainer> lowPhase() {
            return container -> container.setPhase(0);
        }

        @Override
        void handle(String message) {
            super.handle(message);
            Lifecycle container = registry.getObject().getListenerContainer(ID);
            eventually(() -> !container.isRunning());
            handled.add("saw its container stop");
        }
    }

    static class Asking extends Plain {
        @Autowired
        ApplicationContext context;

        @Bean
        static RabbitTemplate responder(ConnectionFactory connections) {
            return new RabbitTemplate(connections);
        }

        @Bean
        static RabbitTemplate asker(ConnectionFactory connections, @Value("${replies}") String replies) {
            RabbitTemplate template = new RabbitTemplate(connections);
            template.setReplyAddress(replies);
            template.setReplyTimeout(20_000);
            return template;
        }

        @Bean
        static SimpleMessageListenerContainer replyContainer(ConnectionFactory connections, RabbitTemplate asker,
                @Value("${replies}") String replies, @Value("${phase}") int phase) {
            SimpleMessageListenerContainer container = new SimpleMessageListenerContainer(connections);
            container.setQueueNames(replies);
            container.setMessageListener(asker);
            container.setPhase(phase);
            return container;
        }

        @Override
        void handle(String message) {
            handled.add(String.valueOf(context.getBean("asker", RabbitTemplate.class)
                    .convertSendAndReceive(context.getEnvironment().getProperty("requests"), (Object) message)));
        }
    }

    static class Retried extends Work {
        @Bean
        MessageRecoverer recoverer() {
            return (_, error) -> fail(error);
        }

        @RabbitListener(id = ID, queues = "${queue}")
        void receive(String message) {
            handle(message);
        }
    }

    static class Held extends Retried {
        final CompletableFuture<Void> release = new CompletableFuture<>();

        @Override
        void handle(String message) {
            super.handle(message);
            release.join();
        }
    }

    static class OwnHandler extends Work {
        @Bean
        static RabbitListenerErrorHandler own(ObjectProvider<Work> work) {
            return (_, _, _, error) -> {
                work.getObject().fail(error);
                return null;
            };
        }

        @RabbitListener(id = ID, queues = "${queue}", errorHandler = "own")
        void receive(String message) {
            handle(message);
        }
    }

    static class Direct extends Work {
        @Bean(ID)
        DirectMessageListenerContainer container(ConnectionFactory connections, @Value("${queue}") String queue) {
            DirectMessageListenerContainer container = new DirectMessageListenerContainer(connections);
            container.setQueueNames(queue);
            container.setDefaultRequeueRejected(false);
            container.setErrorHandler(this::fail);
            container.setMessageListener(message -> handle(new String(message.getBody(), StandardCharsets.UTF_8)));
            return container;
        }
    }

    static class Batches extends Work {
        @Bean
        ContainerCustomizer<SimpleMessageListenerContainer> customizer(ConnectionFactory connections) {
            return container -> {
                container.setTransactionManager(new RabbitTransactionManager(connections));
                container.setAlwaysRequeueWithTxManagerRollback(false);
                container.setDefaultRequeueRejected(false);
                container.setBatchSize(2);
                container.setReceiveTimeout(50);
                container.setErrorHandler(this::fail);
            };
        }

        @RabbitListener(id = ID, queues = "${queue}", batch = "true")
        void receive(List<String> messages) {
            messages.forEach(this::handle);
        }
    }
}
