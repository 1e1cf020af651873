package dev.coppice.autoconfigure.jms;

import dev.coppice.autoconfigure.messaging.Sends;
import dev.coppice.autoconfigure.support.Proxies;
import jakarta.jms.ConnectionFactory;
import java.util.Set;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jms.core.JmsTemplate;

/**
 * Sees the operations of a template bean, and of the clients that are made from it. A template has no hook, but each
 * operation asks its factory for a connection, or for the resource to which its transaction has bound one.
 */
final class JmsSends implements BeanPostProcessor {

    private static final Set<String> OPERATIONS = Set.of("createConnection", "getWrappedObject");

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof JmsTemplate template && template.getConnectionFactory() instanceof ConnectionFactory own) {
            template.setConnectionFactory((ConnectionFactory) Proxies.aroundFactory(own, call -> {
                if (OPERATIONS.contains(call.getMethod().getName())) {
                    Sends.begin("a JMS broker");
                }
                return call.proceed();
            }));
        }
        return bean;
    }
}
