package jdk.internal.vm.annotation;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Stands in for the JDK's own annotation, which HotSpot obeys on boot classes. Hooks inlined at every line
 * cost more in compiling than they save in running.
 */
@Retention(RetentionPolicy.RUNTIME)
public @interface DontInline {}
