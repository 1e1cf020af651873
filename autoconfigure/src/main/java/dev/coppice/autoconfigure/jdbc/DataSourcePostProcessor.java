package dev.coppice.autoconfigure.jdbc;

import dev.coppice.internal.tree.Log;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.util.ReflectionUtils;

/** Proxies each {@link DataSource} by its class, so that it can still be injected by its own type. */
record DataSourcePostProcessor(Supplier<Patience> patience) implements BeanPostProcessor {

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (!(bean instanceof DataSource)) {
            return bean;
        }
        MethodInterceptor borrowing = new Borrowing(patience.get());
        if (bean instanceof Advised proxy && !proxy.isFrozen()) {
            proxy.addAdvice(0, borrowing);
            return bean;
        }
        Class<?> type = bean.getClass();
        boolean byClass = !Modifier.isPrivate(type.getModifiers()) && !type.isAnonymousClass()
                && !Proxy.isProxyClass(type);
        if (byClass && !canSubclass(type)) {
            Log.warn("The DataSource '" + beanName + "' will not honour cancellation, because " + type.getName()
                    + " is final or has final methods. Wrap it in a pool or a DelegatingDataSource.", null);
            return bean;
        }
        ProxyFactory factory = new ProxyFactory(bean);
        factory.setProxyTargetClass(byClass || (canSubclass(type) && hasPublicSuperclass(type)));
        factory.addAdvice(borrowing);
        return factory.getProxy(type.getClassLoader());
    }

    /** A final method would run on the proxy itself, whose fields are empty. */
    private static boolean canSubclass(Class<?> type) {
        return !Modifier.isFinal(type.getModifiers()) && Stream.of(type.getMethods()).noneMatch(
                method -> Modifier.isFinal(method.getModifiers()) && !ReflectionUtils.isObjectMethod(method));
    }

    private static boolean hasPublicSuperclass(Class<?> type) {
        return type.getSuperclass() != Object.class && Modifier.isPublic(type.getSuperclass().getModifiers());
    }
}
