package dev.coppice.autoconfigure.messaging;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.App;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.ContainerCustomizer;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.api.RabbitListenerErrorHandler;
import org.springframework.amqp.rabbit.retry.MessageRecoverer;
import org.springframework.amqp.rabbit.transaction.RabbitTransactionManager;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;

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
