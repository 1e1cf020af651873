package dev.coppice.autoconfigure.support;

import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.RawTargetAccess;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.DelegatingIntroductionInterceptor;
import org.springframework.core.InfrastructureProxy;
import org.springframework.core.NativeDetector;
import org.springframework.util.ReflectionUtils;

/** Wraps a library's objects whose methods differ from one version to the next. */
public final class Proxies {

    private Proxies() {}

    public static <T> T around(Class<T> type, T target, MethodInterceptor advice, Class<?>... ifImplemented) {
        ProxyFactory factory = new ProxyFactory(type, advice);
        Stream.of(ifImplemented).filter(other -> other.isInstance(target)).forEach(factory::addInterface);
        factory.setTarget(target);
        return type.cast(factory.getProxy(type.getClassLoader()));
    }

    /** Returns a proxy that can be cast as {@code target} can or, where there is none, that object itself. */
    public static Object ofItsOwnClass(Object target, MethodInterceptor advice) {
        if (NativeDetector.inNativeImage()
                || !(Proxy.isProxyClass(target.getClass()) || canSubclass(target.getClass()))) {
            return target;
        }
        ProxyFactory factory = new ProxyFactory(target);
        factory.setProxyTargetClass(true);
        factory.addAdvice(advice);
        return factory.getProxy(target.getClass().getClassLoader());
    }

    /** A final method would run on the proxy itself, whose fields are empty. */
    public static boolean canSubclass(Class<?> type) {
        return !Modifier.isFinal(type.getModifiers()) && Stream.of(type.getMethods()).noneMatch(
                method -> Modifier.isFinal(method.getModifiers()) && !ReflectionUtils.isObjectMethod(method));
    }

    /**
     * Returns a proxy with the class of a connection factory, which Spring's transactions take for the same resource.
     * Where no such class can be made, it returns the factory.
     */
    public static Object aroundFactory(Object target, MethodInterceptor advice) {
        if (NativeDetector.inNativeImage() || !canSubclass(target.getClass())) {
            return target;
        }
        ProxyFactory factory = new ProxyFactory(target);
        factory.setProxyTargetClass(true);
        factory.addAdvice(advice);
        factory.addAdvice(new DelegatingIntroductionInterceptor(new SameResource(target)));
        return factory.getProxy(target.getClass().getClassLoader());
    }

    /** Spring would replace a method's result by the proxy, unless its interface says otherwise. */
    public interface RawResource extends InfrastructureProxy, RawTargetAccess {
        @Override
        Object getWrappedObject();
    }

    private record SameResource(Object target) implements RawResource {
        @Override
        public Object getWrappedObject() {
            return target;
        }
    }
}
