package dev.coppice.autoconfigure.jdbc;

import dev.coppice.autoconfigure.settings.SheddingSwitch;
import dev.coppice.spi.ConnectionGate;
import dev.coppice.spi.Extensions;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/** Gives the connection pools their gates. A pool is often made before the runtime, which may even depend on it. */
final class PoolGates {

    private static final boolean HIKARI =
            ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", PoolGates.class.getClassLoader());

    private final ConfigurableListableBeanFactory beans;
    private final Supplier<SheddingSwitch> shedding;
    private final Map<String, GatedPool> pools = new LinkedHashMap<>();
    private @Nullable Extensions runtime;

    PoolGates(ConfigurableListableBeanFactory beans, Supplier<SheddingSwitch> shedding) {
        this.beans = beans;
        this.shedding = shedding;
    }

    static boolean isPool(Object source) {
        return HIKARI && GatedPool.of(source, "") != null;
    }

    boolean mayBeOrdered() {
        return shedding.get().mayBeOn();
    }

    /** Answers null unless {@code source} is a pool, and the only one under its name. A gate is never taken away. */
    @Nullable GatedPool add(String beanName, Object source) {
        GatedPool pool = HIKARI ? GatedPool.of(source, beanName) : null;
        if (pool == null || !beans.containsBeanDefinition(beanName)
                || !beans.getMergedBeanDefinition(beanName).isSingleton()) {
            return null;
        }
        SheddingSwitch order = shedding.get();
        synchronized (this) {
            if (pools.putIfAbsent(beanName, pool) != null) {
                return null;
            }
            if (runtime != null) {
                open(runtime, beanName, pool, order);
            }
        }
        return pool;
    }

    /** Only the first runtime counts. */
    void openOn(Extensions extensions) {
        SheddingSwitch order = shedding.get();
        synchronized (this) {
            if (runtime == null) {
                runtime = extensions;
                pools.forEach((name, pool) -> open(extensions, name, pool, order));
            }
        }
    }

    private static void open(Extensions runtime, String name, GatedPool pool, SheddingSwitch order) {
        ConnectionGate gate = runtime.addConnectionGate(name, order.isOn());
        order.follow(gate::setOrdered);
        pool.open(gate);
    }
}
