package dev.coppice.autoconfigure.limited;

import static java.util.Objects.requireNonNull;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.spi.InvalidSettingException;
import dev.coppice.spring.Limited;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The {@link Limited} methods of one bean.
 *
 * @param exposed the bean's own class, which for an HTTP interface or a repository is all that has the annotations
 * @param target the class behind its proxy, if it is one
 */
record LimitedMethods(Class<?> exposed, Class<?> target, ObjectProvider<TaskRuntime> runtime) {

    static LimitedMethods of(Object bean, ObjectProvider<TaskRuntime> runtime) {
        Class<?> target = AopUtils.getTargetClass(bean);
        return new LimitedMethods(Proxy.isProxyClass(bean.getClass()) ? bean.getClass() : target, target, runtime);
    }

    /** Looks up each limit, so that an unknown name stops start-up. */
    void check(Consumer<Limit> found) {
        Stream.of(target, exposed).distinct().forEach(type ->
                ReflectionUtils.doWithMethods(
                type, method -> found.accept(limitOf(method)), method -> annotationOf(method) != null));
    }

    /** Takes the permit for those of the methods that pass {@code filter}. */
    Advisor advisor(Predicate<Method> filter) {
        Map<Method, Limit> limits = new ConcurrentHashMap<>();
        MethodInterceptor advice = call -> limits.computeIfAbsent(call.getMethod(), this::limitOf)
                .<@Nullable Object, Throwable>call(call::proceed);
        return new StaticMethodMatcherPointcutAdvisor(advice) {
            @Override
            public boolean matches(Method method, Class<?> type) {
                return annotationOf(method) != null && filter.test(method);
            }
        };
    }

    private Limit limitOf(Method method) {
        try {
            return runtime.getObject().limit(requireNonNull(annotationOf(method)).value());
        } catch (IllegalArgumentException unknown) {
            Class<?> owner = Proxy.isProxyClass(exposed) ? exposed.getInterfaces()[0] : exposed;
            throw new InvalidSettingException(
                    "@Limited in " + owner.getName() + " names an unknown limit.", "" + unknown.getMessage());
        }
    }

    /** A method's own annotation comes before its type's, which covers only the public ones. */
    private @Nullable Limited annotationOf(Method method) {
        Limited own = find(type ->
                AnnotationUtils.findAnnotation(AopUtils.getMostSpecificMethod(method, type), Limited.class));
        return own != null || !Modifier.isPublic(method.getModifiers()) || ReflectionUtils.isObjectMethod(method)
                ? own : find(type -> AnnotationUtils.findAnnotation(type, Limited.class));
    }

    private @Nullable Limited find(Function<Class<?>, @Nullable Limited> lookUp) {
        Limited found = lookUp.apply(target);
        return found != null ? found : lookUp.apply(exposed);
    }
}
