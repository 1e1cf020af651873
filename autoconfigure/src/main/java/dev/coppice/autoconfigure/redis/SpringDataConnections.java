package dev.coppice.autoconfigure.redis;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.autoconfigure.support.NamedWait;
import dev.coppice.autoconfigure.support.Proxies;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.spi.Caller;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cglib.core.SpringNamingPolicy;
import org.springframework.cglib.proxy.Callback;
import org.springframework.cglib.proxy.Enhancer;
import org.springframework.cglib.proxy.Factory;
import org.springframework.cglib.proxy.InvocationHandler;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.util.ReflectionUtils;

/** Watches the connections that a factory bean hands out in a tree. They keep their classes, so casts work. */
final class SpringDataConnections implements BeanPostProcessor {

    private static final Set<String> NO_COMMAND = Set.of("close", "isClosed", "isQueueing", "isPipelined",
            "isSubscribed", "getSubscription", "getNativeConnection", "openPipeline", "closePipeline");
    private static final Set<String> BLOCKING = Set.of("bLPop", "bRPop", "bRPopLPush", "bLMove", "bZPopMin", "bZPopMax",
            "xRead", "xReadGroup", "subscribe", "pSubscribe");
    private static final SpringObjenesis OBJENESIS = new SpringObjenesis();

    /** A template takes a connection for each command, and a {@code ProxyFactory} would look its class up anew. */
    private final Map<Class<?>, Optional<Class<?>>> proxyClasses = new ConcurrentHashMap<>();

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!(bean instanceof RedisConnectionFactory)) {
            return bean;
        }
        NamedWait wait = RedisWaits.at(addressOf(bean));
        return Proxies.aroundFactory(bean, call -> {
            Object result = call.proceed();
            return result instanceof RedisConnection && Caller.current() != null ? watched(result, wait) : result;
        });
    }

    /** Lettuce's and Jedis's factories have the same properties, and no common type for them. */
    private static @Nullable String addressOf(Object factory) {
        BeanWrapper properties = new BeanWrapperImpl(factory);
        Function<String, @Nullable Object> read =
                name -> properties.isReadableProperty(name) ? properties.getPropertyValue(name) : null;
        return read.apply("hostName") instanceof String host && read.apply("clusterConfiguration") == null
                && read.apply("sentinelConfiguration") == null ? host + ":" + read.apply("port") : null;
    }

    private Object watched(Object connection, NamedWait wait) {
        return proxyClasses.computeIfAbsent(connection.getClass(), SpringDataConnections::proxyClassOf)
                .<Object>map(type -> {
                    Factory proxy = (Factory) OBJENESIS.newInstance(type);
                    proxy.setCallbacks(new Callback[] {new Commands(connection, wait)});
                    return proxy;
                }).orElse(connection);
    }

    private static Optional<Class<?>> proxyClassOf(Class<?> type) {
        if (!Proxies.canSubclass(type) || Factory.class.isAssignableFrom(type)) {
            return Optional.empty();
        }
        Enhancer enhancer = new Enhancer();
        enhancer.setSuperclass(type);
        enhancer.setNamingPolicy(SpringNamingPolicy.INSTANCE);
        enhancer.setCallbackType(InvocationHandler.class);
        return Optional.of(enhancer.createClass());
    }

    /** Stands before a connection, or one of its groups of commands. */
    private record Commands(Object target, NamedWait server) implements InvocationHandler {

        @Override
        public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given)
                throws Throwable {
            String name = method.getName();
            @Nullable Object[] arguments = given == null ? new Object[0] : given;
            Body<@Nullable Object, Throwable> call =
                    () -> AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
            if (name.equals("equals") || name.equals("finalize")) {
                return arguments.length == 1 && proxy == arguments[0];
            }
            if (name.endsWith("ommands") && method.getReturnType().isInterface()) {
                return Proxy.newProxyInstance(method.getReturnType().getClassLoader(),
                        new Class<?>[] {method.getReturnType()},
                        new Commands(requireNonNull(call.call()), server)::invoke);
            }
            if (NO_COMMAND.contains(name) || ReflectionUtils.isObjectMethod(method)) {
                return call.call();
            }
            return command(name, call);
        }

        private @Nullable Object command(String name, Body<@Nullable Object, Throwable> call) throws Throwable {
            CancelPoint point = CancelPoint.before(CancelPoint.Kind.REDIS, name);
            if (!RedisReads.isRead(name) && Caller.current() instanceof Caller caller) {
                caller.beginEffect(RedisWaits.EFFECT);
            } else if (point.during()) {
                throw new RedisSystemException("The command was interrupted.",
                        requireNonNull(requireNonNull(Caller.current()).cancellation()).asException());
            }
            Object reply = RedisWaits.<@Nullable Object, Throwable>around(
                    BLOCKING.contains(name) ? server.forNews() : server, call);
            point.after();
            return reply;
        }
    }
}
