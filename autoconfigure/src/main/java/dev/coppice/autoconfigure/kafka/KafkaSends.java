package dev.coppice.autoconfigure.kafka;

import dev.coppice.autoconfigure.messaging.Sends;
import dev.coppice.autoconfigure.support.Proxies;
import org.apache.kafka.clients.producer.Producer;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;

/** Sees what the producers of a factory bean send. */
final class KafkaSends implements BeanPostProcessor {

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
            if (call.getMethod().getName().equals("send")) {
                Sends.begin("Kafka");
            }
            return call.proceed();
        }));
    }
}
