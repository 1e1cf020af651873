package dev.coppice.autoconfigure.messaging;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.coppice.autoconfigure.App;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.MessageListener;
import jakarta.jms.TextMessage;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.jms.ConnectionFactoryUnwrapper;
import org.springframework.boot.jms.autoconfigure.DefaultJmsListenerContainerFactoryConfigurer;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.listener.SimpleMessageListenerContainer;

class JmsTest extends BrokerContract {
    private static final String ID = "order.events";
    private static final String NOT_TRANSACTED = "spring.jms.listener.session.transacted=false";

    @Override
    String name() {
        return "jms";
    }

    @Override
    Broker startBroker(Path folder) throws Exception {
        return Broker.artemis();
    }

    @Override
    Lifecycle container(App app) {
        return app.bean(JmsListenerEndpointRegistry.class).getListenerContainer(ID);
    }

    @Override
    List<Variant> variants() {
        return List.of(
                new Variant("a transacted session", Annotated.class),
                new Variant("client acknowledgement", Annotated.class, NOT_TRANSACTED,
                        "spring.jms.listener.session.acknowledge-mode=client"),
                new Variant("a declared simple container", Simple.class));
    }

    @Override
    List<Variant> withDefaultErrorHandling() {
        return variants();
    }

    @Override
    List<Variant> thatCannotRedeliver() {
        return List.of(
                new Variant("automatic acknowledgement", Annotated.class, NOT_TRANSACTED),
                new Variant("its own acknowledgement", AcknowledgesFirst.class, NOT_TRANSACTED,
                        "spring.jms.listener.session.acknowledge-mode=client"));
    }

    @Override
    boolean handlersDecide() {
        return false;
    }

    @Test
    void theOtherSessionsOfASimpleContainerRejectNothingWhileOneHoldsUpItsStop() throws InterruptedException {
        String queue = queueOf();
        App app = start(new Variant("", Held.class), queue, "sessions=4", "coppice.shutdown.timeout=1h");
        Held held = app.bean(Held.class);
        Lifecycle container = app.bean(SimpleMessageListenerContainer.class);
        broker.send(queue, List.of("held"));
        eventually(() -> !held.begun.isEmpty());
        Thread closer = Thread.ofPlatform().start(app::close);
        eventually(() -> !container.isRunning());
        List<String> more = IntStream.range(0, 40).mapToObj(Integer::toString).toList();
        broker.send(queue, more);
        held.release.complete(null);
        closer.join();

        try (App next = start(variants().getFirst(), queue)) {
            eventually(() -> held.handled.size() + next.bean(Work.class).handled.size() == more.size() + 1);
        }
        assertThat(held.errors).isEmpty();
    }

    static class AcknowledgesFirst extends Work {
        @JmsListener(id = ID, destination = "${queue}")
        void receive(TextMessage message) throws JMSException {
            message.acknowledge();
            handle(message.getText());
        }
    }

    static class Held extends Simple {
        final CompletableFuture<Void> release = new CompletableFuture<>();

        @Override
        void handle(String message) {
            super.handle(message);
            if (message.equals("held")) {
                release.join();
            }
        }
    }

    /** A JMS error handler is told of a message that is handed back too, but has no say in what becomes of it. */
    static class Reporting extends Work {
        void report(Throwable error) {
            if (!HandedBackException.isIn(error)) {
                fail(error);
            }
        }
    }

    static class Annotated extends Reporting {
        @Bean
        DefaultJmsListenerContainerFactory jmsListenerContainerFactory(
                DefaultJmsListenerContainerFactoryConfigurer configurer, ConnectionFactory connections) {
            DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
            configurer.configure(factory, ConnectionFactoryUnwrapper.unwrapCaching(connections));
            factory.setErrorHandler(this::report);
            factory.setReceiveTimeout(50L);
            return factory;
        }

        @JmsListener(id = ID, destination = "${queue}")
        void receive(String message) {
            handle(message);
        }
    }

    static class Simple extends Reporting {
        @Bean(ID)
        SimpleMessageListenerContainer container(
                ConnectionFactory connections, @Value("${queue}") String queue, @Value("${sessions:1}") int sessions) {
            SimpleMessageListenerContainer container = new SimpleMessageListenerContainer();
            container.setConnectionFactory(ConnectionFactoryUnwrapper.unwrapCaching(connections));
            container.setDestinationName(queue);
            container.setConcurrentConsumers(sessions);
            container.setErrorHandler(this::report);
            container.setSessionTransacted(true);
            container.setMessageListener((MessageListener) message ->
                    handle(assertDoesNotThrow(() -> message.getBody(String.class))));
            return container;
        }
    }
}
