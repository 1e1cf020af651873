package dev.coppice.autoconfigure.jms;

import static java.util.Objects.requireNonNull;

import dev.coppice.autoconfigure.messaging.Sends;
import dev.coppice.autoconfigure.support.NamedWait;
import dev.coppice.autoconfigure.support.Proxies;
import dev.coppice.spi.Caller;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueSender;
import jakarta.jms.Session;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicPublisher;
import java.util.Set;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jms.core.JmsTemplate;

/**
 * Sees the operations of a template bean, and of the clients that are made from it. A template has no hook, but each
 * operation asks its factory for a connection, or for the resource to which its transaction has bound one.
 */
final class JmsSends implements BeanPostProcessor {

    private static final Set<String> OPERATIONS = Set.of("createConnection", "getWrappedObject");
    private static final NamedWait WAIT = new NamedWait("jms", null);

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof JmsTemplate template && template.getConnectionFactory() instanceof ConnectionFactory own) {
            template.setConnectionFactory((ConnectionFactory) Proxies.aroundFactory(own, call -> {
                if (OPERATIONS.contains(call.getMethod().getName())) {
                    Sends.begin("a JMS broker");
                }
                return call.getMethod().getName().equals("createConnection") && Caller.current() != null
                        ? watched((Connection) requireNonNull(WAIT.<@Nullable Object, Throwable>around(call::proceed)))
                        : call.proceed();
            }));
        }
        return bean;
    }

    private static Connection watched(Connection connection) {
        return Proxies.around(Connection.class, connection, call -> {
            Object result = call.proceed();
            return result instanceof Session session ? Proxies.ofItsOwnClass(session, JmsSends::inSession) : result;
        }, QueueConnection.class, TopicConnection.class);
    }

    private static @Nullable Object inSession(MethodInvocation call) throws Throwable {
        return switch (call.getMethod().getName()) {
            case "commit" -> WAIT.<@Nullable Object, Throwable>around(call::proceed);
            case "createProducer" -> Proxies.around(MessageProducer.class,
                    (MessageProducer) requireNonNull(WAIT.<@Nullable Object, Throwable>around(call::proceed)),
                    JmsSends::inProducer, QueueSender.class, TopicPublisher.class);
            default -> call.proceed();
        };
    }

    private static @Nullable Object inProducer(MethodInvocation call) throws Throwable {
        return call.getMethod().getName().equals("send")
                ? WAIT.<@Nullable Object, Throwable>around(call::proceed) : call.proceed();
    }
}
