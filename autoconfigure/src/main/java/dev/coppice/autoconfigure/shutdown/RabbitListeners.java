package dev.coppice.autoconfigure.shutdown;

import dev.coppice.autoconfigure.settings.Switches;
import dev.coppice.spi.ShutdownSequence;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.env.Environment;

/** Stops RabbitMQ's containers. It is loaded only where Spring AMQP is. */
record RabbitListeners(Environment environment, ShutdownSequence shutdown) {

    /** Stops a container, or each of a registry's. */
    CompletableFuture<?> stop(String name, SmartLifecycle bean) {
        Stream<? extends SmartLifecycle> containers = bean instanceof RabbitListenerEndpointRegistry registry
                ? registry.getListenerContainers().stream() : Stream.of(bean);
        return CompletableFuture.allOf(containers.filter(SmartLifecycle::isRunning)
                .map(container -> ListenerStop.inTheBackground(name, ended -> stop(container, ended)))
                .toArray(CompletableFuture<?>[]::new));
    }

    private void stop(SmartLifecycle listener, Runnable ended) {
        if (!(listener instanceof AbstractMessageListenerContainer container)) {
            listener.stop(ended);
            return;
        }
        // After its own 5 s it would close the channel under its listener, whose message would be handled twice.
        container.setShutdownTimeout(shutdown.remaining().toMillis());
        boolean direct = container instanceof DirectMessageListenerContainer;
        boolean finishesPrefetched = container.getAcknowledgeMode() == AcknowledgeMode.NONE
                || !(direct || Switches.isOn(environment, "spring.rabbitmq.listener.simple.force-stop", true));
        // A direct one hands back what it has prefetched anyway. If forced, an idle one waits out its whole timeout.
        container.setForceStop(!direct && !finishesPrefetched);
        if (finishesPrefetched) {
            container.stop(); // With a callback it counts as stopped at once, and rejects all that it has prefetched.
            ended.run();
        } else {
            container.stop(ended);
        }
    }
}
