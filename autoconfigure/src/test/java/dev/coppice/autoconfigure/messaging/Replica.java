package dev.coppice.autoconfigure.messaging;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;

import dev.coppice.TaskCancelledException;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import java.io.IOException;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.kafka.annotation.KafkaListener;

/** A consumer in a process of its own, with Boot's defaults. It prints what becomes of each message. */
class Replica {
    private static volatile boolean hang;

    /** A byte on its input makes it hang, and the end of that input ends it. */
    static void main(String[] arguments) throws IOException {
        Class<?> listener = Map.of("kafka", OnKafka.class, "rabbit", OnRabbit.class, "jms", OnJms.class)
                .get(arguments[0]);
        SpringApplication.run(new Class<?>[] {App.WithoutDatabase.class, listener}, arguments);
        System.out.println("> ready");
        while (System.in.read() >= 0) {
            hang = true;
        }
        System.exit(0);
    }

    static void handle(String message) {
        System.out.println("> began " + message);
        try {
            if (hang) {
                System.out.println("> hangs " + message);
                Tasks.sleep(ofHours(1));
            }
            Tasks.sleep(ofMillis(5));
        } catch (TaskCancelledException cancelled) {
            System.out.println("> cancelled " + message);
            throw cancelled;
        }
        System.out.println("> done " + message);
    }

    static class OnKafka {
        @Bean
        NewTopic topic(@Value("${queue}") String name) {
            return new NewTopic(name, 4, (short) 1);
        }

        @KafkaListener(topics = "${queue}", groupId = "${queue}",
                properties = {"session.timeout.ms=6000", "heartbeat.interval.ms=200"})
        void receive(String message) {
            handle(message);
        }
    }

    static class OnRabbit {
        @RabbitListener(queues = "${queue}")
        void receive(String message) {
            handle(message);
        }
    }

    static class OnJms {
        @JmsListener(destination = "${queue}")
        void receive(String message) {
            handle(message);
        }
    }
}
