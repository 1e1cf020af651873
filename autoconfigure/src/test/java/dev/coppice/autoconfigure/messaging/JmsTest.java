package dev.coppice.autoconfigure.messaging;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.coppice.autoconfigure.App;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.MessageListener;
import java.nio.file.Path;
import java.util.List;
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
                new Variant("client acknowledgement", Annotated.class, "spring.jms.listener.session.transacted=false",
                        "spring.jms.listener.session.acknowledge-mode=client"),
                new Variant("a declared simple container", Simple.class));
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
        SimpleMessageListenerContainer container(ConnectionFactory connections, @Value("${queue}") String queue) {
            SimpleMessageListenerContainer container = new SimpleMessageListenerContainer();
            container.setConnectionFactory(ConnectionFactoryUnwrapper.unwrapCaching(connections));
            container.setDestinationName(queue);
            container.setErrorHandler(this::report);
            container.setSessionTransacted(true);
            container.setMessageListener((MessageListener) message ->
                    handle(assertDoesNotThrow(() -> message.getBody(String.class))));
            return container;
        }
    }
}
