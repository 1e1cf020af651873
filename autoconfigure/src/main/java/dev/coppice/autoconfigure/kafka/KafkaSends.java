package dev.coppice.autoconfigure.kafka;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancellationToken;
import dev.coppice.autoconfigure.messaging.Sends;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.support.Authorities;
import dev.coppice.autoconfigure.support.NamedWait;
import dev.coppice.autoconfigure.support.Proxies;
import dev.coppice.spi.Caller;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.util.StringUtils;

/** Sees what the producers of a factory bean send. */
record KafkaSends(ObjectProvider<Propagation> propagation) implements BeanPostProcessor {

    private static final String KIND = "kafka";

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof DefaultKafkaProducerFactory<?, ?> factory) {
            watch(factory);
        }
        return bean;
    }

    @SuppressWarnings("unchecked")
    private <K, V> void watch(DefaultKafkaProducerFactory<K, V> factory) {
        boolean listed = Sends.areListed(propagation.getObject(), KIND, () -> serversOf(factory));
        factory.addPostProcessor(producer -> Proxies.around(Producer.class, producer, call -> {
            if (!(Caller.current() instanceof Caller caller)) {
                return call.proceed();
            }
            return switch (call.getMethod().getName()) {
                case "send" -> send(caller, call, listed ? Sends.context() : null);
                case "flush", "commitTransaction", "partitionsFor" ->
                    new NamedWait(KIND, null).<@Nullable Object, Throwable>around(call::proceed);
                default -> call.proceed();
            };
        }));
    }

    private static List<String> serversOf(DefaultKafkaProducerFactory<?, ?> factory) {
        Object servers = factory.getConfigurationProperties().getOrDefault(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, "");
        return Authorities.items(servers instanceof Collection<?> list
                ? StringUtils.collectionToCommaDelimitedString(list) : servers.toString())
                .map(server -> server.replaceFirst(".*://", "")).toList();
    }

    /** The application may send its own record again, so that is left as it is. */
    private static <K, V> ProducerRecord<K, V> with(@Nullable String context, ProducerRecord<K, V> message) {
        if (context == null) {
            return message;
        }
        ProducerRecord<K, V> copy = new ProducerRecord<>(message.topic(), message.partition(), message.timestamp(),
                message.key(), message.value(), List.of(message.headers().toArray()));
        copy.headers().remove(CallContext.HEADER).add(CallContext.HEADER, context.getBytes(StandardCharsets.US_ASCII));
        return copy;
    }

    /** A send may wait for metadata or for room, and then its sender may wait for the acknowledgement. */
    @SuppressWarnings("unchecked")
    private static Future<?> send(Caller caller, MethodInvocation call, @Nullable String context) {
        Sends.begin("Kafka");
        @Nullable Object[] arguments = call.getArguments();
        ProducerRecord<Object, Object> message =
                with(context, (ProducerRecord<Object, Object>) requireNonNull(arguments[0]));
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
