package dev.coppice.autoconfigure.jdbc;

import dev.coppice.autoconfigure.coverage.Coverage;
import dev.coppice.autoconfigure.jdbc.pool.Pools;
import dev.coppice.autoconfigure.support.Proxies;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.core.InfrastructureProxy;
import org.springframework.core.NativeDetector;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.util.ClassUtils;

/**
 * Proxies each {@link DataSource} by its class, so that it can still be injected by its own type. Spring's transactions
 * take the proxy and its target for one resource.
 */
record DataSourcePostProcessor(Pools pools, Map<String, Coverage.Item> seen)
        implements SmartInstantiationAwareBeanPostProcessor {

    static final boolean SPRING_JDBC = ClassUtils.isPresent(
            "org.springframework.jdbc.datasource.DelegatingDataSource", DataSourcePostProcessor.class.getClassLoader());

    DataSourcePostProcessor(Pools pools) {
        this(pools, new ConcurrentSkipListMap<>());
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
        makeSameResource(factory, type);
        factory.addAdvice((MethodInterceptor) MethodInvocation::proceed);
        return factory.getProxyClass(type.getClassLoader());
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (!(bean instanceof DataSource source)) {
            return bean;
        }
        if (SPRING_JDBC) {
            Wrappers.replacePool(source, pool -> guard(pool, beanName));
        }
        return guard(source, beanName);
    }

    private DataSource guard(DataSource bean, String beanName) {
        String subject = "DataSource '" + beanName + "'";
        seen.put(beanName, Coverage.Item.covered(subject));
        if (bean instanceof Advised proxy && !proxy.isFrozen()) {
            // One bean may be another under a second name.
            if (Stream.of(proxy.getAdvisors()).noneMatch(each -> each.getAdvice() instanceof BorrowInterceptor)) {
                proxy.addAdvice(0, new BorrowInterceptor(pools.add(beanName, bean), null, () -> false));
            }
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
        if (NativeDetector.inNativeImage()
                && !ClassUtils.isPresent(type.getName() + "$$SpringCGLIB$$0", type.getClassLoader())) {
            // The bean was declared as a plain DataSource, so its class was not known ahead of time.
            factory.setProxyTargetClass(false);
            factory.setInterfaces(DataSource.class);
        }
        factory.addAdvice(new BorrowInterceptor(pools.add(beanName, bean),
                makeSameResource(factory, type) ? bean : null, () -> factory.getAdvisorCount() == 1));
        return (DataSource) factory.getProxy(type.getClassLoader());
    }

    /** Returns false for a target that says by itself which resource it is. */
    private static boolean makeSameResource(ProxyFactory factory, Class<?> type) {
        if (InfrastructureProxy.class.isAssignableFrom(type)) {
            return false;
        }
        factory.addInterface(Proxies.RawResource.class);
        return true;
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
        static void replacePool(DataSource source, UnaryOperator<DataSource> replacement) {
            if (source instanceof DelegatingDataSource wrapper
                    && wrapper.getTargetDataSource() instanceof DataSource inner && !(inner instanceof Advised)) {
                if (Pools.canGate(inner)) {
                    wrapper.setTargetDataSource(replacement.apply(inner));
                } else {
                    replacePool(inner, replacement);
                }
            }
        }
    }
}
