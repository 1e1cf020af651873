package dev.coppice.autoconfigure.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.coppice.CheckedFunction;
import dev.coppice.autoconfigure.Support;
import io.grpc.BindableService;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCallHandler;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;

/** A service of strings, whose answer each test decides. */
class Echo implements BindableService {
    static final MethodDescriptor<String, String> CALL = method("Call", MethodType.UNARY, true);
    /** Like most methods, this and the next are not marked idempotent. */
    static final MethodDescriptor<String, String> ORDER = method("Order", MethodType.UNARY, false);
    static final MethodDescriptor<String, String> UPLOAD = method("Upload", MethodType.BIDI_STREAMING, false);
    /** It sends one answer, and stays open. */
    static final MethodDescriptor<String, String> WATCH = method("Watch", MethodType.SERVER_STREAMING, false);
    static final MethodDescriptor<String, String> CHAT = method("Chat", MethodType.BIDI_STREAMING, true);

    volatile CheckedFunction<String, String, Exception> answer = _ -> Support.path();
    volatile Runnable afterwards = () -> {};
    final CompletableFuture<Boolean> watchCancelled = new CompletableFuture<>();

    private static MethodDescriptor<String, String> method(String name, MethodType type, boolean idempotent) {
        MethodDescriptor.Marshaller<String> text = new MethodDescriptor.Marshaller<>() {
            @Override
            public InputStream stream(String value) {
                return new ByteArrayInputStream(value.getBytes(UTF_8));
            }

            @Override
            public String parse(InputStream stream) {
                return new String(assertDoesNotThrow(stream::readAllBytes), UTF_8);
            }
        };
        return MethodDescriptor.newBuilder(text, text).setType(type).setFullMethodName("test.Echo/" + name)
                .setIdempotent(idempotent).build();
    }

    private String answer(String request) {
        try {
            return answer.apply(request);
        } catch (RuntimeException unchecked) {
            throw unchecked;
        } catch (Exception checked) {
            throw new IllegalStateException(checked);
        }
    }

    @Override
    public ServerServiceDefinition bindService() {
        ServerCallHandler<String, String> unary = ServerCalls.asyncUnaryCall((request, out) -> {
            out.onNext(answer(request));
            out.onCompleted();
            afterwards.run();
        });
        ServerCallHandler<String, String> chat = ServerCalls.asyncBidiStreamingCall(out -> new StreamObserver<>() {
            @Override
            public void onNext(String request) {
                out.onNext(answer(request));
            }

            @Override
            public void onError(Throwable failure) {
                // The call is over.
            }

            @Override
            public void onCompleted() {
                out.onCompleted();
            }
        });
        return ServerServiceDefinition.builder("test.Echo")
                .addMethod(CALL, unary).addMethod(ORDER, unary).addMethod(CHAT, chat).addMethod(UPLOAD, chat)
                .addMethod(WATCH, ServerCalls.asyncServerStreamingCall((request, out) -> {
                    ServerCallStreamObserver<String> stream = (ServerCallStreamObserver<String>) out;
                    stream.setOnCancelHandler(() -> watchCancelled.complete(stream.isCancelled()));
                    out.onNext(answer(request));
                }))
                .build();
    }
}
