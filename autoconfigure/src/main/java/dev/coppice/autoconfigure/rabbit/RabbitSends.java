package dev.coppice.autoconfigure.rabbit;

import dev.coppice.CancellationToken;
import dev.coppice.autoconfigure.messaging.Sends;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.spi.Caller;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Objects;
import org.springframework.amqp.rabbit.connection.AbstractConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.support.micrometer.RabbitMessageSenderContext;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Sees what a template bean sends. Only an observation surrounds the send itself. A template that the application does
 * not observe gets a registry with this handler alone, so there is no new meter or span.
 */
final class RabbitSends implements BeanPostProcessor, SmartInitializingSingleton {

    private final ObjectProvider<ObservationRegistry> ofTheApplication;
    private final ObjectProvider<Propagation> propagation;
    private final ObservationRegistry own = ObservationRegistry.create();
    private volatile boolean anyIsObserved;

    RabbitSends(ObjectProvider<ObservationRegistry> ofTheApplication, ObjectProvider<Propagation> propagation) {
        this.propagation = propagation;
        this.ofTheApplication = ofTheApplication;
        own.observationConfig().observationHandler(new Waits())
                .observationPredicate((_, _) -> Caller.current() != null);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof RabbitTemplate template) {
            boolean listed = Sends.areListed(propagation.getObject(), "rabbit", () -> serversOf(template));
            template.addBeforePublishPostProcessors(message -> {
                Sends.begin("RabbitMQ");
                if (listed && Caller.current() != null) { // The application may send the same message again.
                    message.getMessageProperties().getHeaders().compute(CallContext.HEADER, (_, _) -> Sends.context());
                }
                return message;
            });
            DirectFieldAccessor fields = new DirectFieldAccessor(
                    Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(template), template));
            if (Boolean.TRUE.equals(fields.getPropertyValue("observationEnabled"))) {
                anyIsObserved = true;
            } else {
                fields.setPropertyValue("observationRegistry", own);
            }
        }
        return bean;
    }

    private static List<String> serversOf(RabbitTemplate template) {
        return template.getConnectionFactory() instanceof AbstractConnectionFactory factory
                ? List.of(factory.getHost() + ":" + factory.getPort()) : List.of();
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (anyIsObserved) {
            ofTheApplication.ifUnique(registry -> registry.observationConfig().observationHandler(new Waits()));
        }
    }

    private static final class Waits implements ObservationHandler<RabbitMessageSenderContext> {

        @Override
        public boolean supportsContext(Observation.Context context) {
            return context instanceof RabbitMessageSenderContext;
        }

        @Override
        public void onStart(RabbitMessageSenderContext send) {
            if (Caller.current() instanceof Caller caller) {
                send.put(Waits.class,
                        caller.noteOpenCall("rabbit", send.getExchange().isEmpty() ? null : send.getExchange()));
            }
        }

        @Override
        public void onStop(RabbitMessageSenderContext send) {
            if (send.get(Waits.class) instanceof CancellationToken.Registration open) {
                open.close();
            }
        }
    }
}
