package dev.coppice.autoconfigure.async;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/** Tells the executor which method an {@code @Async} call is for. Being unordered, it sees the finished proxy. */
final class AsyncNaming implements BeanPostProcessor {

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (bean instanceof Advised proxy && !proxy.isFrozen()) {
            for (Advisor advisor : proxy.getAdvisors()) {
                if (advisor instanceof AsyncAnnotationAdvisor async) {
                    proxy.addAdvisor(0, new DefaultPointcutAdvisor(async.getPointcut(), naming()));
                }
            }
        }
        return bean;
    }

    private static MethodInterceptor naming() {
        Map<Method, String> names = new ConcurrentHashMap<>();
        return call -> RuntimeTaskExecutor.describing(
                names.computeIfAbsent(call.getMethod(),
                        method -> method.getDeclaringClass().getSimpleName() + "." + method.getName()),
                call);
    }
}
