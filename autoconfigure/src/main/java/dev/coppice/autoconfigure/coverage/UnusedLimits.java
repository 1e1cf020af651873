package dev.coppice.autoconfigure.coverage;

import dev.coppice.Limit;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.util.StringUtils;

/** Says at start-up which limits nothing is seen to use. Such a limit looks like protection, and may give none. */
public final class UnusedLimits implements ApplicationListener<ApplicationStartedEvent> {

    private final ApplicationContext context;
    private final CoppiceProperties properties;
    private final Set<String> annotated = ConcurrentHashMap.newKeySet();

    public UnusedLimits(ApplicationContext context, CoppiceProperties properties) {
        this.context = context;
        this.properties = properties;
    }

    /** An annotation names that limit. */
    public void noteUse(Limit limit) {
        annotated.add(limit.name());
    }

    @Override
    public void onApplicationEvent(ApplicationStartedEvent event) {
        if (event.getApplicationContext() != context) {
            return;
        }
        properties.limits().forEach((name, limit) -> {
            if (!annotated.contains(name) && !StringUtils.hasText(limit.hosts())
                    && !StringUtils.hasText(limit.clientGroups())) {
                LogFactory.getLog("dev.coppice").info("The limit '" + name + "' is used by no host, client group or "
                        + "@Limited annotation, so it applies only where your code calls runtime.limit(\"" + name
                        + "\"). To put an HTTP client's calls under it, set coppice.limits." + name + ".hosts.");
            }
        });
    }
}
