package dev.coppice.autoconfigure;

import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;

/** Wraps a library's interface whose methods differ from one version to the next. */
public final class Proxies {

    private Proxies() {}

    public static <T> T around(Class<T> type, T target, MethodInterceptor advice, Class<?>... ifImplemented) {
        ProxyFactory factory = new ProxyFactory(type, advice);
        Stream.of(ifImplemented).filter(other -> other.isInstance(target)).forEach(factory::addInterface);
        factory.setTarget(target);
        return type.cast(factory.getProxy(type.getClassLoader()));
    }
}
