package dev.coppice.autoconfigure.messaging;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.settings.IntegrationSettings;
import dev.coppice.autoconfigure.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.SmartLifecycle;

/** One broker's listeners, and their timeouts. */
public final class Listeners {

    private final TaskRuntime runtime;
    private final IntegrationSettings.Broker broker;
    private final Duration byDefault;
    private final List<Settings.ListenerTimeout> timeouts;
    private final Set<Settings.ListenerTimeout> unused = ConcurrentHashMap.newKeySet();

    public Listeners(TaskRuntime runtime, Settings settings, IntegrationSettings.Broker broker) {
        this.runtime = runtime;
        this.broker = broker;
        this.byDefault = settings.get(broker.ofAll());
        this.timeouts = settings.listeners().stream().filter(given -> given.broker().equals(broker.name())).toList();
        timeouts.forEach(given -> broker.ofOne().forEntry(given.id()).check(given.timeout()));
        unused.addAll(timeouts);
    }

    /** Adds the listener that {@code container} runs. */
    public Deliveries add(String id, SmartLifecycle container) {
        return add(id, id, container);
    }

    /** The same, for one that retries for the listener {@code mainId}, and has its timeout unless it has its own. */
    public Deliveries add(String id, String mainId, SmartLifecycle container) {
        Optional<Settings.ListenerTimeout> own = Stream.of(id, mainId)
                .flatMap(each -> timeouts.stream().filter(given -> given.isFor(each))).findFirst();
        own.ifPresent(unused::remove);
        return new Deliveries(runtime, id, own.map(Settings.ListenerTimeout::timeout).orElse(byDefault), () -> {
            if (container.isRunning()) {
                Thread.startVirtualThread(container::stop);
            }
        });
    }

    /** It only warns, because a listener can be registered later. */
    public void warnOfUnknownIds() {
        unused.forEach(given -> LogFactory.getLog("dev.coppice").warn(broker.ofOne().forEntry(given.id()).name()
                + " is set, but no listener has that id so far. Give the listener's annotation that id."));
        unused.clear();
    }
}
