/** Roots, scopes and nodes: how they are linked, cancelled and ended. Not API. */
@NullMarked
package dev.coppice.internal.tree;

import org.jspecify.annotations.NullMarked;
