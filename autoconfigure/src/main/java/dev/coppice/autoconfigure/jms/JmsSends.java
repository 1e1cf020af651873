package dev.coppice.autoconfigure.jms;

import static java.util.Objects.requireNonNull;

import dev.coppice.autoconfigure.messaging.Sends;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.support.NamedWait;
import dev.coppice.autoconfigure.support.Proxies;
import dev.coppice.spi.Caller;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueSender;
import jakarta.jms.Session;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicPublisher;
import java.util.List;
import java.util.Set;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jms.core.JmsTemplate;

/**
 * Sees the operations of a template bean, and of the clients that are made from it. A template has no hook, but each
 * operation asks its factory for a connection, or for the resource to which its transaction has bound one.
 */
record JmsSends(ObjectProvider<Propagation> propagation) implements BeanPostProcessor {

    /** Carries the {@link CallContext}. The name of a property can have no dash. */
    static final String PROPERTY = "CoppiceContext";

    private static final Set<String> OPERATIONS = Set.of("createConnection", "getWrappedObject");
    private static final NamedWait WAIT = new NamedWait("jms", null);

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof JmsTemplate template && template.getConnectionFactory() instanceof ConnectionFactory own) {
            boolean listed = Sends.areListed(propagation.getObject(), "jms", List::of);
            template.setConnectionFactory((ConnectionFactory) Proxies.aroundFactory(own, call -> {
                if (OPERATIONS.contains(call.getMethod().getName())) {
                    Sends.begin("a JMS broker");
                }
                return call.getMethod().getName().equals("createConnection") && Caller.current() != null
                        ? watched((Connection) requireNonNull(WAIT.<@Nullable Object, Throwable>around(call::proceed)),
                                listed)
                        : call.proceed();
            }));
        }
        return bean;
    }

    private static Connection watched(Connection connection, boolean listed) {
        return Proxies.around(Connection.class, connection, call -> {
            Object result = call.proceed();
            return result instanceof Session session
                    ? Proxies.ofItsOwnClass(session, inner -> inSession(inner, listed)) : result;
        }, QueueConnection.class, TopicConnection.class);
    }

    private static @Nullable Object inSession(MethodInvocation call, boolean listed) throws Throwable {
        return switch (call.getMethod().getName()) {
            case "commit" -> WAIT.<@Nullable Object, Throwable>around(call::proceed);
            case "createProducer" -> Proxies.around(MessageProducer.class,
                    (MessageProducer) requireNonNull(WAIT.<@Nullable Object, Throwable>around(call::proceed)),
                    inner -> inProducer(inner, listed), QueueSender.class, TopicPublisher.class);
            default -> call.proceed();
        };
    }

    private static @Nullable Object inProducer(MethodInvocation call, boolean listed) throws Throwable {
        if (!call.getMethod().getName().equals("send")) {
            return call.proceed();
        }
        for (Object argument : call.getArguments()) {
            if (listed && argument instanceof Message message && Sends.context() instanceof String context) {
                addContext(message, context);
            }
        }
        return WAIT.<@Nullable Object, Throwable>around(call::proceed);
    }

    private static void addContext(Message message, String context) throws JMSException {
        try {
            message.setStringProperty(PROPERTY, context);
        } catch (MessageNotWriteableException received) {
            // One that is forwarded keeps what it came with.
        }
    }
}
