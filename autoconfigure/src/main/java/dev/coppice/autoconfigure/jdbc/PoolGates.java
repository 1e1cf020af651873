package dev.coppice.autoconfigure.jdbc;

import dev.coppice.spi.Extensions;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/** Gives the connection pools their gates. A pool is often made before the runtime, which may even depend on it. */
final class PoolGates {

    private static final boolean HIKARI =
            ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", PoolGates.class.getClassLoader());

    private final ConfigurableListableBeanFactory beans;
    private final BooleanSupplier ordered;
    private final Map<String, GatedPool> pools = new LinkedHashMap<>();
    private @Nullable Extensions runtime;

    PoolGates(ConfigurableListableBeanFactory beans, BooleanSupplier ordered) {
        this.beans = beans;
        this.ordered = ordered;
    }

    static boolean isPool(Object source) {
        return HIKARI && GatedPool.of(source) != null;
    }

    boolean areOrdered() {
        return ordered.getAsBoolean();
    }

    /** Answers null unless {@code source} is a pool, and the only one under its name. A gate is never taken away. */
    @Nullable GatedPool add(String beanName, Object source) {
        GatedPool pool = HIKARI ? GatedPool.of(source) : null;
        if (pool == null || !beans.containsBeanDefinition(beanName)
                || !beans.getMergedBeanDefinition(beanName).isSingleton()) {
            return null;
        }
        boolean order = areOrdered();
        synchronized (this) {
            if (pools.putIfAbsent(beanName, pool) != null) {
                return null;
            }
            if (runtime != null) {
                pool.open(runtime.addConnectionGate(beanName, order));
            }
        }
        return pool;
    }

    /** Only the first runtime counts. */
    void openOn(Extensions extensions) {
        boolean order = areOrdered();
        synchronized (this) {
            if (runtime == null) {
                runtime = extensions;
                pools.forEach((name, pool) -> pool.open(extensions.addConnectionGate(name, order)));
            }
        }
    }
}
