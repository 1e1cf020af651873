package dev.coppice.autoconfigure.jdbc;

import dev.coppice.autoconfigure.Proxies;
import dev.coppice.autoconfigure.coverage.Coverage;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.core.NativeDetector;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.util.ClassUtils;

/** Proxies each {@link DataSource} by its class, so that it can still be injected by its own type. */
record DataSourcePostProcessor(Supplier<JdbcTimeouts> timeouts, PoolGates gates, Map<String, Coverage.Item> seen)
        implements SmartInstantiationAwareBeanPostProcessor {

    DataSourcePostProcessor(Supplier<JdbcTimeouts> timeouts, PoolGates gates) {
        this(timeouts, gates, new ConcurrentSkipListMap<>());
    }

    List<Coverage.Item> coverage() {
        return List.copyOf(seen.values());
    }

    /** Asked ahead of time, which is the only time that the class of a native image's proxy can be made. */
    @Override
    public Class<?> determineBeanType(Class<?> type, String beanName) {
        if (!DataSource.class.isAssignableFrom(type) || type.isInterface() || !isVisible(type)
                || !Proxies.canSubclass(type)) {
            return type;
        }
        ProxyFactory factory = new ProxyFactory(ClassUtils.getAllInterfacesForClass(type));
        factory.setTargetClass(type);
        factory.setProxyTargetClass(true);
        factory.addAdvice((MethodInterceptor) MethodInvocation::proceed);
        return factory.getProxyClass(type.getClassLoader());
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (!(bean instanceof DataSource)) {
            return bean;
        }
        if (Guarded.SPRING_JDBC && gates.mayBeOrdered()) {
            Wrappers.replacePool(bean, pool -> guard(pool, beanName));
        }
        return guard(bean, beanName);
    }

    private Object guard(Object bean, String beanName) {
        String subject = "DataSource '" + beanName + "'";
        seen.put(beanName, Coverage.Item.covered(subject));
        if (bean instanceof Advised proxy && !proxy.isFrozen()) {
            proxy.addAdvice(0, new BorrowInterceptor(timeouts.get(), gates.add(beanName, bean)));
            return bean;
        }
        Class<?> type = bean.getClass();
        boolean byClass = isVisible(type);
        if (byClass && !Proxies.canSubclass(type)) {
            String why = type.getName() + " is final or has final methods. Wrap it in a pool or a DelegatingDataSource";
            LogFactory.getLog("dev.coppice")
                    .warn("The " + subject + " will not honour cancellation, because " + why + ".");
            seen.put(beanName, Coverage.Item.uncovered(subject, why));
            return bean;
        }
        ProxyFactory factory = new ProxyFactory(bean);
        factory.setProxyTargetClass(byClass || (Proxies.canSubclass(type) && hasPublicSuperclass(type)));
        factory.addAdvice(new BorrowInterceptor(timeouts.get(), gates.add(beanName, bean)));
        if (NativeDetector.inNativeImage()
                && !ClassUtils.isPresent(type.getName() + "$$SpringCGLIB$$0", type.getClassLoader())) {
            // The bean was declared as a plain DataSource, so its class was not known ahead of time.
            factory.setProxyTargetClass(false);
            factory.setInterfaces(DataSource.class);
        }
        return factory.getProxy(type.getClassLoader());
    }

    private static boolean isVisible(Class<?> type) {
        return !Modifier.isPrivate(type.getModifiers()) && !type.isAnonymousClass() && !Proxy.isProxyClass(type);
    }

    private static boolean hasPublicSuperclass(Class<?> type) {
        return type.getSuperclass() != Object.class && Modifier.isPublic(type.getSuperclass().getModifiers());
    }

    /** Apart, because Spring JDBC is optional. */
    private static final class Wrappers {

        /** A pool that is no bean of its own, as behind a lazy wrapper, would go without a gate. */
        static void replacePool(Object source, UnaryOperator<Object> replacement) {
            if (source instanceof DelegatingDataSource wrapper
                    && wrapper.getTargetDataSource() instanceof DataSource inner && !(inner instanceof Advised)) {
                if (PoolGates.isPool(inner)) {
                    wrapper.setTargetDataSource((DataSource) replacement.apply(inner));
                } else {
                    replacePool(inner, replacement);
                }
            }
        }
    }
}
