package dev.coppice.autoconfigure.messaging;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.settings.BrokerProperties;
import dev.coppice.autoconfigure.settings.Keys;
import dev.coppice.autoconfigure.settings.ListenerProperties;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.SmartLifecycle;

/** One broker's listeners, and their timeouts. */
public final class Listeners {

    private final TaskRuntime runtime;
    private final String broker;
    private final BrokerProperties properties;
    private final boolean acceptsContext;
    /** The configured ids that no listener has had so far. */
    private final Set<String> unused = ConcurrentHashMap.newKeySet();

    public Listeners(TaskRuntime runtime, String broker, BrokerProperties properties, boolean acceptsContext) {
        this.acceptsContext = acceptsContext;
        this.runtime = runtime;
        this.broker = broker;
        this.properties = properties;
        unused.addAll(properties.listeners().keySet());
    }

    /** Adds the listener that {@code container} runs. */
    public Deliveries add(String id, SmartLifecycle container) {
        return add(id, id, container);
    }

    /** The same, for one that retries for the listener {@code mainId}, and has its timeout unless it has its own. */
    public Deliveries add(String id, String mainId, SmartLifecycle container) {
        Optional<Map.Entry<String, ListenerProperties>> own = Stream.of(id, mainId).map(Keys::canonical)
                .flatMap(each -> properties.listeners().entrySet().stream()
                        .filter(given -> Keys.canonical(given.getKey()).equals(each))).findFirst();
        own.ifPresent(given -> unused.remove(given.getKey()));
        Duration timeout = own.map(given -> given.getValue().timeout()).orElse(properties.timeout());
        return new Deliveries(runtime, id, timeout, acceptsContext, () -> {
            if (container.isRunning()) {
                Thread.startVirtualThread(container::stop);
            }
        });
    }

    /** It only warns, because a listener can be registered later. */
    public void warnOfUnknownIds() {
        unused.forEach(id -> LogFactory.getLog("dev.coppice").warn("coppice." + broker + ".listeners." + id
                + ".timeout is set, but no listener has that id so far. Give the listener's annotation that id."));
        unused.clear();
    }
}
