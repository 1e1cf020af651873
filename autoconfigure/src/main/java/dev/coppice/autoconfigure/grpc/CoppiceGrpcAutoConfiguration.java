package dev.coppice.autoconfigure.grpc;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import dev.coppice.spi.Extensions;
import dev.coppice.spring.TaskRuntimeCustomizer;
import io.grpc.ServerInterceptor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.grpc.client.GlobalClientInterceptor;
import org.springframework.grpc.server.GlobalServerInterceptor;

/** Adds global interceptors to the servers and channels of Spring gRPC. */
@AutoConfiguration(
        after = CoppiceAutoConfiguration.class,
        afterName = "org.springframework.boot.grpc.server.autoconfigure.GrpcServerObservationAutoConfiguration")
@ConditionalOnClass({GlobalServerInterceptor.class, ServerInterceptor.class})
@ConditionalOnIntegration("grpc")
@ConditionalOnSingleCandidate(TaskRuntime.class)
public final class CoppiceGrpcAutoConfiguration {

    /** Just inside Boot's observation, which has the same order, and outside the exception handlers. */
    @Bean
    @Order(0)
    @GlobalServerInterceptor
    OpenCalls coppiceGrpcOpenCalls(Downstreams downstreams, CoppiceProperties properties) {
        return new OpenCalls(
                new CallAdvice(downstreams, properties.propagation().accept(), properties.web().retryAfter()));
    }

    @Bean
    @Order(Ordered.LOWEST_PRECEDENCE)
    @GlobalServerInterceptor
    CallRoots coppiceGrpcCallRoots(TaskRuntime runtime, CoppiceProperties properties, SheddingSwitch shedding) {
        return new CallRoots(runtime, shedding, properties.web().tenantHeader(), properties.propagation().accept());
    }

    @Bean
    GrpcShutdown coppiceGrpcShutdown(TaskRuntime runtime, OpenCalls calls, ApplicationContext context) {
        return new GrpcShutdown(Extensions.of(runtime).shutdown(), calls, context);
    }

    /** The last, so that it sees the context that the others have set. */
    @Bean
    @Order(Ordered.LOWEST_PRECEDENCE)
    @GlobalClientInterceptor
    ClientAttempts coppiceGrpcClientCalls(Downstreams downstreams, Propagation propagation) {
        return new ClientAttempts(downstreams, propagation, new ClientCallsInTrees());
    }

    @Bean
    TaskRuntimeCustomizer coppiceGrpcOverloadSignal() {
        return builder -> builder.overloadSignal(Statuses::isOverloadSignal);
    }
}
