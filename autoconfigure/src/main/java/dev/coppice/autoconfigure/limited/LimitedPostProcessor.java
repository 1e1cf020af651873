package dev.coppice.autoconfigure.limited;

import static java.util.Objects.requireNonNull;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.coverage.UnusedLimits;
import dev.coppice.spring.Limited;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.autoproxy.AbstractBeanFactoryAwareAdvisingPostProcessor;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.util.ClassUtils;

/**
 * Proxies the beans that use {@link Limited}. The permit is taken outside the advice that is there already, such as a
 * transaction, but inside a cache lookup. Retries and {@code @Async} come later, and go further out.
 */
final class LimitedPostProcessor extends AbstractBeanFactoryAwareAdvisingPostProcessor {

    private static final boolean TRANSACTIONS = ClassUtils.isPresent(
            "org.springframework.transaction.interceptor.TransactionInterceptor",
            LimitedPostProcessor.class.getClassLoader());

    /** Their classes cannot have the annotation, and to search all their methods would slow every start-up. */
    private static final List<String> FRAMEWORK_PACKAGES = List.of("org.springframework.", "java.",
            "io.micrometer.", "tools.jackson.", "dev.coppice.internal.");

    private final ObjectProvider<TaskRuntime> runtime;
    private final ObjectProvider<UnusedLimits> unused;

    LimitedPostProcessor(ObjectProvider<TaskRuntime> runtime, ObjectProvider<UnusedLimits> unused) {
        this.unused = unused;
        this.runtime = runtime;
        // This only says which classes need a proxy, ahead of time too. Each bean gets advice of its own.
        advisor = new DefaultPointcutAdvisor(
                new ComposablePointcut(new AnnotationMatchingPointcut(Limited.class, true))
                        .union(new AnnotationMatchingPointcut(null, Limited.class, true)),
                (MethodInterceptor) MethodInvocation::proceed);
        setProxyTargetClass(true);
        setOrder(LOWEST_PRECEDENCE - 10);
    }

    /** Most beans are passed over without the cost of matching each of their methods. */
    @Override
    protected boolean isEligible(Class<?> type) {
        return !isOfTheFramework(type) && super.isEligible(type);
    }

    private static boolean isOfTheFramework(Class<?> type) {
        for (String prefix : FRAMEWORK_PACKAGES) {
            if (type.getName().startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        LimitedMethods methods = LimitedMethods.of(bean, runtime);
        if (bean instanceof AopInfrastructureBean || !(isEligible(methods.target()) || isEligible(methods.exposed()))) {
            return bean;
        }
        methods.check(limit -> unused.ifAvailable(report -> report.noteUse(limit)));
        if (bean instanceof Advised proxy && !proxy.isFrozen()) {
            advise(proxy, methods);
            return bean;
        }
        Object proxy = super.postProcessAfterInitialization(bean, beanName);
        if (proxy instanceof Advised fresh && fresh.removeAdvisor(requireNonNull(advisor))) {
            advise(fresh, methods);
        }
        return proxy;
    }

    private static void advise(Advised proxy, LimitedMethods methods) {
        Predicate<Method> cached = _ -> false;
        Advisor[] present = proxy.getAdvisors();
        for (int index = present.length - 1; index >= 0; index--) {
            if (present[index].getAdvice() instanceof CacheInterceptor cache) {
                List<Advisor> outside = List.of(present).subList(0, index);
                cached = method -> looksUp(cache, method, methods.target())
                        && outside.stream().noneMatch(each -> beginsTransaction(each, method, methods.target()));
                proxy.addAdvisor(index + 1, methods.advisor(cached));
                break;
            }
        }
        proxy.addAdvisor(0, methods.advisor(cached.negate()));
    }

    /** One who waits for a permit with a connection in hand can deadlock with one who waits the other way round. */
    private static boolean beginsTransaction(Advisor advisor, Method method, Class<?> type) {
        return TRANSACTIONS && advisor.getAdvice() instanceof TransactionInterceptor
                && advisor instanceof PointcutAdvisor some
                && some.getPointcut().getMethodMatcher().matches(method, type);
    }

    private static boolean looksUp(CacheInterceptor cache, Method method, Class<?> type) {
        return cache.getCacheOperationSource() instanceof CacheOperationSource source
                && source.getCacheOperations(method, type) instanceof Collection<CacheOperation> operations
                && operations.stream().anyMatch(operation -> operation instanceof CacheableOperation);
    }
}
