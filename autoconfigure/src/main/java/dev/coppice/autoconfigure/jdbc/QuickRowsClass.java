package dev.coppice.autoconfigure.jdbc;

import static java.util.stream.Collectors.toCollection;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.sql.ResultSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.core.NativeDetector;
import org.springframework.util.ClassUtils;

/** Completes {@link QuickRows} for one class of result set, whose interfaces it keeps so that casts go on working. */
final class QuickRowsClass {

    private static final ClassDesc BASE = describe(QuickRows.class);
    private static final MethodType CONSTRUCTOR =
            MethodType.methodType(void.class, ResultSet.class, GuardedChild.class, int.class);

    private static final ClassValue<Optional<MethodHandle>> CONSTRUCTORS = new ClassValue<>() {
        @Override
        protected Optional<MethodHandle> computeValue(Class<?> type) {
            List<Class<?>> interfaces = List.of(DriverCall.interfacesOf(type));
            return NativeDetector.inNativeImage() || !interfaces.stream().allMatch(
                    each -> ClassUtils.isVisible(each, QuickRows.class.getClassLoader()))
                    ? Optional.empty() : Optional.of(define(interfaces));
        }
    };

    private QuickRowsClass() {}

    /** Answers the guard's own proxy where no class can be made. */
    static Object instance(ResultSet rows, GuardedChild guard, int batch) throws Throwable {
        Optional<MethodHandle> constructor = CONSTRUCTORS.get(rows.getClass());
        return constructor.isEmpty() ? guard.proxy() : (QuickRows) constructor.get().invokeExact(rows, guard, batch);
    }

    private static MethodHandle define(List<Class<?>> interfaces) {
        byte[] bytes = ClassFile.of().build(ClassDesc.of(QuickRows.class.getName() + "$Complete"), type -> {
            type.withSuperclass(BASE).withInterfaceSymbols(interfaces.stream().map(QuickRowsClass::describe).toList());
            type.withMethodBody(ConstantDescs.INIT_NAME, describe(CONSTRUCTOR), 0, code -> loadArguments(
                    code.aload(0), CONSTRUCTOR).invokespecial(BASE, ConstantDescs.INIT_NAME, describe(CONSTRUCTOR))
                    .return_());
            Set<String> written = Stream.of(QuickRows.class.getDeclaredMethods()).map(QuickRowsClass::signature)
                    .collect(toCollection(HashSet::new));
            interfaces.stream().flatMap(each -> Stream.of(each.getMethods()))
                    .filter(method -> !Modifier.isStatic(method.getModifiers()) && written.add(signature(method)))
                    .forEach(method -> forward(method, type));
        });
        try {
            MethodHandles.Lookup made = MethodHandles.lookup().defineHiddenClass(bytes, true);
            return made.findConstructor(made.lookupClass(), CONSTRUCTOR)
                    .asType(CONSTRUCTOR.changeReturnType(QuickRows.class));
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError(impossible.getMessage(), impossible);
        }
    }

    private static void forward(Method method, ClassBuilder type) {
        MethodType shape = typeOf(method);
        ClassDesc owner = describe(method.getDeclaringClass());
        type.withMethodBody(method.getName(), describe(shape), ClassFile.ACC_PUBLIC, code -> {
            code.aload(0).invokevirtual(BASE, QuickRows.goesStraightToTheDriver(method) ? "driver" : "guard",
                    MethodTypeDesc.of(describe(ResultSet.class)));
            loadArguments(code, shape).invokeinterface(owner, method.getName(), describe(shape))
                    .return_(TypeKind.from(shape.returnType()));
        });
    }

    private static CodeBuilder loadArguments(CodeBuilder code, MethodType shape) {
        for (int i = 0; i < shape.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(shape.parameterType(i)), code.parameterSlot(i));
        }
        return code;
    }

    private static MethodType typeOf(Method method) {
        return MethodType.methodType(method.getReturnType(), method.getParameterTypes());
    }

    private static String signature(Method method) {
        return method.getName() + typeOf(method).descriptorString();
    }

    private static ClassDesc describe(Class<?> type) {
        return type.describeConstable().orElseThrow();
    }

    private static MethodTypeDesc describe(MethodType type) {
        return type.describeConstable().orElseThrow();
    }
}
