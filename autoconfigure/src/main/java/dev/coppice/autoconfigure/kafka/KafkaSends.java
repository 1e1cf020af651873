package dev.coppice.autoconfigure.kafka;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancellationToken;
import dev.coppice.autoconfigure.messaging.Sends;
import dev.coppice.autoconfigure.support.NamedWait;
import dev.coppice.autoconfigure.support.Proxies;
import dev.coppice.spi.Caller;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;

/** Sees what the producers of a factory bean send. */
final class KafkaSends implements BeanPostProcessor {

    private static final String KIND = "kafka";

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof DefaultKafkaProducerFactory<?, ?> factory) {
            watch(factory);
        }
        return bean;
    }

    @SuppressWarnings("unchecked")
    private static <K, V> void watch(DefaultKafkaProducerFactory<K, V> factory) {
        factory.addPostProcessor(producer -> Proxies.around(Producer.class, producer, call -> {
            if (!(Caller.current() instanceof Caller caller)) {
                return call.proceed();
            }
            return switch (call.getMethod().getName()) {
                case "send" -> send(caller, call);
                case "flush", "commitTransaction", "partitionsFor" ->
                    new NamedWait(KIND, null).<@Nullable Object, Throwable>around(call::proceed);
                default -> call.proceed();
            };
        }));
    }

    /** A send may wait for metadata or for room, and then its sender may wait for the acknowledgement. */
    @SuppressWarnings("unchecked")
    private static Future<?> send(Caller caller, MethodInvocation call) {
        Sends.begin("Kafka");
        @Nullable Object[] arguments = call.getArguments();
        ProducerRecord<Object, Object> message = (ProducerRecord<Object, Object>) requireNonNull(arguments[0]);
        Callback own = arguments.length > 1 ? (Callback) arguments[1] : null;
        CancellationToken.Registration unacknowledged = caller.noteOpenCall(KIND, message.topic());
        try {
            return ((Producer<Object, Object>) requireNonNull(call.getThis())).send(message, (sent, failure) -> {
                unacknowledged.close();
                if (own != null) {
                    own.onCompletion(sent, failure);
                }
            });
        } catch (RuntimeException | Error failure) {
            unacknowledged.close();
            throw failure;
        }
    }
}
