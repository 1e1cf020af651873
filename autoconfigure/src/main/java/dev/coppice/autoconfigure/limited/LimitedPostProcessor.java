package dev.coppice.autoconfigure.limited;

import static java.util.Objects.requireNonNull;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.internal.InvalidSettingException;
import dev.coppice.spring.Limited;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.MethodMatcher;
import org.springframework.aop.Pointcut;
import org.springframework.aop.framework.autoproxy.AbstractBeanFactoryAwareAdvisingPostProcessor;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcher;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.MethodClassKey;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ReflectionUtils;

/** Proxies the beans that use {@link Limited}, and checks their limits' names. */
final class LimitedPostProcessor extends AbstractBeanFactoryAwareAdvisingPostProcessor {

    private final ObjectProvider<TaskRuntime> runtime;
    private final Map<MethodClassKey, Limit> limits = new ConcurrentHashMap<>();

    LimitedPostProcessor(ObjectProvider<TaskRuntime> runtime) {
        this.runtime = runtime;
        MethodMatcher notFromObject = new StaticMethodMatcher() {
            @Override
            public boolean matches(Method method, Class<?> type) {
                return Modifier.isPublic(method.getModifiers()) && !ReflectionUtils.isObjectMethod(method);
            }
        };
        Pointcut pointcut = new ComposablePointcut(new AnnotationMatchingPointcut(Limited.class, true))
                .intersection(notFromObject)
                .union(new AnnotationMatchingPointcut(null, Limited.class, true));
        MethodInterceptor advice = call -> limitOf(call.getMethod(), requireNonNull(call.getThis()))
                .<@Nullable Object, Throwable>call(call::proceed);
        advisor = new DefaultPointcutAdvisor(pointcut, advice);
        setProxyTargetClass(true);
        // Outside the advice that is there already, such as a transaction; @Async comes later, and goes further out.
        setBeforeExistingAdvisors(true);
        setOrder(LOWEST_PRECEDENCE - 10);
    }

    /** Most beans are passed over without the cost of matching each of their methods. */
    @Override
    protected boolean isEligible(Class<?> type) {
        return !type.getName().startsWith("org.springframework.") && super.isEligible(type);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        Class<?> type = AopUtils.getTargetClass(bean);
        if (isEligible(type)) {
            ReflectionUtils.doWithMethods(type, method -> limitOf(method, bean),
                    method -> annotationOf(method, type) != null);
        }
        return super.postProcessAfterInitialization(bean, beanName);
    }

    private Limit limitOf(Method method, Object bean) {
        Class<?> type = AopUtils.getTargetClass(bean);
        MethodClassKey key = new MethodClassKey(method, type);
        Limit limit = limits.get(key);
        if (limit == null) {
            TaskRuntime source = runtime.getObject();
            try {
                limit = source.limit(requireNonNull(annotationOf(method, type)).value());
            } catch (IllegalArgumentException unknown) {
                throw new InvalidSettingException(
                        "@Limited in " + type.getName() + " names an unknown limit.", "" + unknown.getMessage());
            }
            limits.put(key, limit);
        }
        return limit;
    }

    private static @Nullable Limited annotationOf(Method method, Class<?> type) {
        Limited own = AnnotationUtils.findAnnotation(AopUtils.getMostSpecificMethod(method, type), Limited.class);
        return own != null ? own : AnnotationUtils.findAnnotation(type, Limited.class);
    }
}
