package dev.coppice.autoconfigure.messaging;

import dev.coppice.autoconfigure.Kafka;
import dev.coppice.autoconfigure.Server;
import dev.coppice.autoconfigure.Support;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.jms.connection.SingleConnectionFactory;
import org.springframework.jms.core.JmsTemplate;

/** A real broker on loopback. A message that is rejected from a queue goes to one whose name ends in "-dead". */
interface Broker extends AutoCloseable {

    /** What connects an application to it. */
    List<String> settings();

    /** Makes the queue or topic if need be. */
    void send(String queue, List<String> messages);

    static Broker kafka(Path folder) throws Exception {
        Kafka server = Kafka.start(folder);
        Producer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", server.address()), new StringSerializer(), new StringSerializer());
        return new Running(
                List.of("spring.kafka.bootstrap-servers=" + server.address(),
                        "spring.kafka.consumer.auto-offset-reset=earliest"),
                (topic, messages) -> {
                    messages.forEach(message -> producer.send(new ProducerRecord<>(topic, message, message)));
                    producer.flush();
                },
                List.of(producer, server));
    }

    static Broker rabbit() throws Exception {
        Server server = Server.rabbitMq();
        CachingConnectionFactory connections = new CachingConnectionFactory("127.0.0.1", server.port());
        RabbitAdmin admin = new RabbitAdmin(connections);
        return new Running(
                List.of("test.with=amqp,rabbitmq", "spring.rabbitmq.addresses=127.0.0.1:" + server.port()),
                (queue, messages) -> {
                    admin.declareQueue(new Queue(queue + "-dead"));
                    admin.declareQueue(QueueBuilder.durable(queue).deadLetterExchange("")
                            .deadLetterRoutingKey(queue + "-dead").build());
                    messages.forEach(message -> admin.getRabbitTemplate().convertAndSend(queue, message));
                },
                List.of(connections::destroy, server));
    }

    /** It gives up on a message after three attempts. */
    static Broker artemis() throws Exception {
        String url = "tcp://127.0.0.1:" + Support.freePort();
        EmbeddedActiveMQ server = new EmbeddedActiveMQ().setConfiguration(new ConfigurationImpl()
                .setPersistenceEnabled(false).setSecurityEnabled(false).addAcceptorConfiguration("tcp", url)
                .addAddressSetting("#", new AddressSettings().setMaxDeliveryAttempts(3)
                        .setDeadLetterAddress(SimpleString.of("dead")).setAutoCreateDeadLetterResources(true)));
        server.start();
        SingleConnectionFactory connections = new SingleConnectionFactory(new ActiveMQConnectionFactory(url));
        JmsTemplate template = new JmsTemplate(connections);
        return new Running(
                List.of("test.with=artemis,jms", "spring.artemis.embedded.enabled=false",
                        "spring.artemis.broker-url=" + url),
                (queue, messages) -> messages.forEach(message -> template.convertAndSend(queue, message)),
                List.of(connections::destroy, server::stop));
    }

    record Running(List<String> settings, BiConsumer<String, List<String>> sender, List<AutoCloseable> parts)
            implements Broker {

        @Override
        public void send(String queue, List<String> messages) {
            sender.accept(queue, messages);
        }

        @Override
        public void close() throws Exception {
            for (AutoCloseable part : parts) {
                part.close();
            }
        }
    }
}
