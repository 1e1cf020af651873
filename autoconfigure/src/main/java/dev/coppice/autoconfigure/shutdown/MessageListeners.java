package dev.coppice.autoconfigure.shutdown;

import dev.coppice.autoconfigure.settings.SettingsBinder;
import dev.coppice.spi.ShutdownSequence;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.ClassUtils;

/**
 * Stops the containers of message listeners when shutdown begins, and lets the drain wait for them. Spring would stop
 * them after the delay, and wait for them before it tells the web server.
 */
final class MessageListeners implements SmartLifecycle {

    private static final String KAFKA = "org.springframework.kafka.listener.MessageListenerContainer";
    private static final String RABBIT = "org.springframework.amqp.rabbit.listener.MessageListenerContainer";
    private static final List<String> TYPES = List.of(
            KAFKA, "org.springframework.kafka.config.KafkaListenerEndpointRegistry",
            RABBIT, "org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry",
            "org.springframework.jms.listener.MessageListenerContainer",
            "org.springframework.jms.config.JmsListenerEndpointRegistry");

    private final ApplicationContext context;
    private final Set<String> stopped = ConcurrentHashMap.newKeySet();
    private volatile boolean running;

    MessageListeners(ApplicationContext context) {
        this.context = context;
    }

    private boolean has(String type) {
        return ClassUtils.isPresent(type, context.getClassLoader());
    }

    /** Each stops on a thread of its own, because even a stop with a callback may block. */
    void stopAll(ShutdownSequence shutdown) {
        if (has(RABBIT)) {
            RabbitListeners.stopAfterTheCurrentMessage(context, shutdown.remaining());
        }
        TYPES.stream().filter(this::has).map(type -> ClassUtils.resolveClassName(type, context.getClassLoader()))
                .flatMap(type -> context.getBeansOfType(type, false, false).entrySet().stream())
                .forEach(bean -> stop(bean.getKey(), (SmartLifecycle) bean.getValue(), shutdown));
    }

    private void stop(String name, SmartLifecycle listeners, ShutdownSequence shutdown) {
        if (listeners.isRunning() && stopped.add(name)) {
            Runnable ended = shutdown.expect(name);
            Thread.ofPlatform().daemon().name("coppice-listener-stop").start(() -> {
                try {
                    listeners.stop(ended);
                } catch (RuntimeException failure) {
                    ended.run();
                    LogFactory.getLog("dev.coppice").warn("Could not stop '" + name + "'.", failure);
                }
            });
        }
    }

    /** Whether this has asked that bean to stop. */
    boolean hasStopped(String name) {
        return stopped.contains(name);
    }

    @Override
    public void start() {
        running = true;
        if (has(KAFKA) && SettingsBinder.isOn(context.getEnvironment(), "spring.kafka.listener.immediate-stop", true)) {
            KafkaListeners.stopAfterTheCurrentRecord(context);
        }
    }

    @Override
    public void stop() {
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** It starts before any container does. */
    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }
}
