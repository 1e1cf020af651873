package dev.coppice.autoconfigure.coverage;

import dev.coppice.autoconfigure.settings.CoppiceProperties;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.function.SingletonSupplier;

/** What Coppice covers in this application, for the endpoint and for one line of the log. */
public final class Coverage implements ApplicationListener<ApplicationStartedEvent> {

    private final ConfigurableApplicationContext context;
    private final List<Supplier<List<Item>>> sources = new CopyOnWriteArrayList<>();

    public Coverage(ConfigurableApplicationContext context, CoppiceProperties properties) {
        this.context = context;
        sources.add(SingletonSupplier.of(() -> survey(properties)));
    }

    /** A report is no reason to stop a start-up. */
    private List<Item> survey(CoppiceProperties properties) {
        try {
            return new Survey(context, properties).items();
        } catch (RuntimeException | LinkageError failure) {
            LogFactory.getLog("dev.coppice").warn("Could not tell from the beans what Coppice covers.", failure);
            return List.of();
        }
    }

    /** Adds what only an integration can know. It takes the place of an earlier item with the same subject. */
    public void add(Supplier<List<Item>> source) {
        sources.add(source);
    }

    public void addGap(String subject, String reason) {
        add(() -> List.of(Item.uncovered(subject, reason)));
    }

    public List<Item> items() {
        Map<String, Item> bySubject = new LinkedHashMap<>();
        sources.forEach(source -> source.get().forEach(item -> bySubject.put(item.subject, item)));
        return List.copyOf(bySubject.values());
    }

    @Override
    public void onApplicationEvent(ApplicationStartedEvent event) {
        if (event.getApplicationContext() != context) {
            return;
        }
        List<Item> items = items();
        String covered = items.stream().filter(Item::covered).map(Item::subject).collect(Collectors.joining(", "));
        String gaps = items.stream().filter(item -> !item.covered)
                .map(item -> " Not covered: " + item.subject + ", because " + item.reason + ".")
                .collect(Collectors.joining());
        LogFactory.getLog("dev.coppice")
                .info("Coppice covers " + (covered.isEmpty() ? "only the trees that you open" : covered) + "." + gaps);
    }

    /**
     * One way in or out that the application uses.
     *
     * @param reason why it is not covered, as the end of a sentence
     */
    public record Item(String subject, boolean covered, @Nullable String reason) {

        public static Item covered(String subject) {
            return new Item(subject, true, null);
        }

        public static Item uncovered(String subject, String reason) {
            return new Item(subject, false, reason);
        }
    }
}
