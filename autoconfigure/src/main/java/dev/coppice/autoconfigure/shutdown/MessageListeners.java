package dev.coppice.autoconfigure.shutdown;

import dev.coppice.autoconfigure.settings.Switches;
import dev.coppice.spi.ShutdownSequence;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.ToIntFunction;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.ClassUtils;

/**
 * Stops the containers of message listeners when shutdown begins, and lets the drain wait for them. Spring would stop
 * them after the delay, and wait for them before it tells the web server. An order that the application has set with
 * phases is kept.
 */
final class MessageListeners implements SmartLifecycle {

    private static final String KAFKA = "org.springframework.kafka.listener.MessageListenerContainer";
    private static final String RABBIT = "org.springframework.amqp.rabbit.listener.MessageListenerContainer";
    private static final String JMS = "org.springframework.jms.listener.MessageListenerContainer";
    private static final String REDIS = "org.springframework.data.redis.stream.StreamMessageListenerContainer";
    private static final int KAFKA_PHASE = DEFAULT_PHASE - 100;
    private final ApplicationContext context;
    private final Map<String, ListenerStop> stops = new ConcurrentHashMap<>();
    private volatile boolean running;

    MessageListeners(ApplicationContext context) {
        this.context = context;
    }

    private boolean has(String type) {
        return ClassUtils.isPresent(type, context.getClassLoader());
    }

    /** Begins to stop those whose phase the application has left alone. */
    void stopEarly(ShutdownSequence shutdown) {
        if (has(KAFKA)) {
            add(KAFKA_PHASE, MessageListeners::stopWithCallback,
                    KAFKA, "org.springframework.kafka.config.KafkaListenerEndpointRegistry");
        }
        if (has(RABBIT)) {
            add(DEFAULT_PHASE, new RabbitListeners(context.getEnvironment(), shutdown)::stop,
                    RABBIT, "org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry");
        }
        if (has(JMS)) {
            add(DEFAULT_PHASE, MessageListeners::stopWithCallback,
                    JMS, "org.springframework.jms.config.JmsListenerEndpointRegistry");
        }
        if (has(REDIS)) {
            add(DEFAULT_PHASE, RedisStreams::stop, REDIS);
            RedisStreams.ofLooseSubscriptions(context).forEach(stop -> stops.put(stop.name, stop));
        }
        for (ListenerStop stop : stops.values()) {
            if (!isOrdered(stop)) {
                var _ = stop.begin(shutdown);
            }
        }
    }

    /** Returns true if the application has chosen its phase, or has put another container ahead of it. */
    private boolean isOrdered(ListenerStop stop) {
        return stops.values().stream()
                .anyMatch(other -> !other.hasDefaultPhase && (other == stop || other.phase > stop.phase));
    }

    private void add(int defaultPhase, BiFunction<String, SmartLifecycle, CompletableFuture<?>> stop, String... types) {
        for (String type : types) {
            Class<?> resolved = ClassUtils.resolveClassName(type, context.getClassLoader());
            context.getBeansOfType(resolved, false, false).forEach((name, bean) -> {
                if (bean instanceof SmartLifecycle listeners && listeners.isRunning()) {
                    int phase = listeners.getPhase();
                    stops.putIfAbsent(name,
                            new ListenerStop(name, phase, phase == defaultPhase, () -> stop.apply(name, listeners)));
                }
            });
        }
    }

    private static CompletableFuture<?> stopWithCallback(String name, SmartLifecycle listeners) {
        return ListenerStop.inTheBackground(name, listeners::stop);
    }

    /**
     * Puts stand-ins in place of the listeners among {@code beans}. The drain waits for listeners, so Spring has to
     * only if they stop after it, or if the application has put a bean between the two.
     */
    void standIn(Map<String, Lifecycle> beans, ToIntFunction<Lifecycle> phases, ShutdownSequence shutdown) {
        int lowestChosen = beans.entrySet().stream().filter(bean -> mayHaveAChosenPhase(bean.getKey(), bean.getValue()))
                .mapToInt(bean -> phases.applyAsInt(bean.getValue())).filter(phase -> phase > Drain.AFTER_WEB_SERVER)
                .min().orElse(DEFAULT_PHASE);
        stops.forEach((name, stop) -> beans.replace(
                name, stop.standIn(shutdown, stop.phase <= Drain.AFTER_WEB_SERVER || stop.phase > lowestChosen)));
    }

    private boolean mayHaveAChosenPhase(String name, Lifecycle bean) {
        if (stops.get(name) instanceof ListenerStop stop) {
            return isOrdered(stop);
        }
        return bean.isRunning() && !(bean instanceof ClosingStep)
                && !bean.getClass().getName().startsWith("org.springframework.boot.");
    }

    /** Returns true if some are still to be stopped, in a phase of the application's choice. */
    boolean anyStopsLater() {
        return stops.values().stream().anyMatch(stop -> !stop.hasBegun());
    }

    @Override
    public void start() {
        running = true;
        if (has(KAFKA) && Switches.isOn(context.getEnvironment(), "spring.kafka.listener.immediate-stop", true)) {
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
