package dev.coppice.autoconfigure.jdbc.pool;

import dev.coppice.autoconfigure.jdbc.call.JdbcTimeouts;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import dev.coppice.spi.Extensions;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/** Makes the pools, and gives them their gates. A pool is often made before the runtime, which may depend on it. */
public final class Pools {

    private static final boolean HIKARI =
            ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", Pools.class.getClassLoader());

    private final ConfigurableListableBeanFactory beans;
    private final Supplier<JdbcTimeouts> timeouts;
    private final Supplier<SheddingSwitch> shedding;
    /** Those of singleton beans. */
    private final List<Pool> lasting = new CopyOnWriteArrayList<>();

    private @Nullable Extensions runtime;

    public Pools(
            ConfigurableListableBeanFactory beans, Supplier<JdbcTimeouts> timeouts, Supplier<SheddingSwitch> shedding) {
        this.beans = beans;
        this.timeouts = timeouts;
        this.shedding = shedding;
    }

    public static boolean canGate(Object source) {
        return HIKARI && GatedPool.fits(source);
    }

    /** A gate is never taken away, so only a singleton gets one, and only the first under its name. */
    public Pool add(String beanName, DataSource source) {
        JdbcTimeouts limits = timeouts.get();
        if (!beans.containsBeanDefinition(beanName) || !beans.getMergedBeanDefinition(beanName).isSingleton()) {
            return new Pool(source, limits, null);
        }
        SheddingSwitch order = shedding.get();
        synchronized (this) {
            Pool pool = canGate(source) && lasting.stream().noneMatch(other -> beanName.equals(other.gateName()))
                    ? GatedPool.of(source, limits, beanName) : new Pool(source, limits, null);
            lasting.add(pool);
            if (runtime != null) {
                open(runtime, pool, order);
            }
            return pool;
        }
    }

    /** Each runtime gets the findings, and only the first the gates. */
    public void attachTo(Extensions extensions) {
        extensions.addFindings(() ->
                lasting.stream().allMatch(pool -> pool.loans.isEmpty()) ? List.of() : NestedWaits.findings(extensions));
        SheddingSwitch order = shedding.get();
        synchronized (this) {
            if (runtime == null) {
                runtime = extensions;
                lasting.forEach(pool -> open(extensions, pool, order));
            }
        }
    }

    private static void open(Extensions runtime, Pool pool, SheddingSwitch order) {
        if (pool.gateName() instanceof String name) {
            ((GatedPool) pool).open(runtime.addConnectionGate(name, order.isOn()), order,
                    () -> runtime.diagnostics().callersInLeaves().stream()
                            .anyMatch(caller -> caller.leaf() instanceof PoolStatement call && call.pool() == pool));
        }
    }
}
