//! The opcodes that are named in this workspace, and the size and stack effect of the plain ones.

pub const ACONST_NULL: u8 = 1;
pub const ICONST_0: u8 = 3;
pub const ICONST_5: u8 = 8;
pub const BIPUSH: u8 = 16;
pub const SIPUSH: u8 = 17;
pub const LDC_W: u8 = 19;
pub const LDC2_W: u8 = 20;
pub const ILOAD: u8 = 21;
pub const ISTORE: u8 = 54;
pub const POP: u8 = 87;
pub const POP2: u8 = 88;
pub const DUP: u8 = 89;
pub const DUP2: u8 = 92;
pub const DUP2_X2: u8 = 94;
pub const SWAP: u8 = 95;
pub const IADD: u8 = 96;
pub const ISUB: u8 = 100;
pub const IOR: u8 = 128;
pub const ISHR: u8 = 122;
pub const I2L: u8 = 133;
pub const GOTO: u8 = 167;
pub const JSR: u8 = 168;
pub const RET: u8 = 169;
pub const TABLESWITCH: u8 = 170;
pub const GETSTATIC: u8 = 178;
pub const PUTSTATIC: u8 = 179;
pub const GETFIELD: u8 = 180;
pub const PUTFIELD: u8 = 181;
pub const INVOKEVIRTUAL: u8 = 182;
pub const INVOKESTATIC: u8 = 184;
pub const INVOKEINTERFACE: u8 = 185;
pub const INVOKEDYNAMIC: u8 = 186;
pub const NEW: u8 = 187;
pub const NEWARRAY: u8 = 188;
pub const ANEWARRAY: u8 = 189;
pub const ATHROW: u8 = 191;
pub const MONITORENTER: u8 = 194;
pub const MONITOREXIT: u8 = 195;
pub const WIDE: u8 = 196;
pub const MULTIANEWARRAY: u8 = 197;
pub const GOTO_W: u8 = 200;
pub const JSR_W: u8 = 201;

/// How many bytes follow an opcode whose operands need no decoding.
pub(crate) fn operand_bytes(opcode: u8) -> usize {
    match opcode {
        16 | 18 | RET | 188 => 1,
        17 | 19 | 20 | 187 | 189 | 192 | 193 => 2,
        MULTIANEWARRAY => 3,
        _ => 0,
    }
}

/// The slots popped and pushed, for an opcode whose effect does not depend on its operands.
pub(crate) fn stack_effect(opcode: u8) -> (usize, usize) {
    // In each run of typed opcodes, the long and double forms are the odd ones.
    let width = 1 + usize::from(opcode % 2);
    match opcode {
        9 | 10 | 14 | 15 | 20 => (0, 2),
        1..=19 | JSR | 187 | JSR_W => (0, 1),
        47 | 49 => (2, 2),
        46..=53 => (2, 1),
        80 | 82 => (4, 0),
        79..=86 => (3, 0),
        POP | 153..=158 | TABLESWITCH | 171 | 194 | 195 | 198 | 199 => (1, 0),
        POP2 | 159..=166 => (2, 0),
        96..=115 | 126..=131 => (2 * width, width),
        116..=119 => (width, width),
        120..=125 => (width + 1, width),
        133 | 135 | 140 | 141 => (1, 2),
        136 | 137 | 142 | 144 | 149 | 150 => (2, 1),
        138 | 143 => (2, 2),
        134 | 139 | 145..=147 | 188..=190 | 192 | 193 => (1, 1),
        148 | 151 | 152 => (4, 1),
        _ => (0, 0),
    }
}
