//! The little that depends on the processor outside Cranelift: calls, the instruction cache, and wide vectors.
#![expect(unsafe_code)]

use cranelift_codegen::{binemit::Reloc, isa::CallConv};

use super::calls::REGISTER_ARGUMENTS;
use crate::memory::Addr;

const IS_ARM: bool = cfg!(target_arch = "aarch64");

pub(super) const IS_SUPPORTED: bool =
    cfg!(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")));

/// The convention of compiled methods, if it is not C's. This one passes arguments as C does, but a callee saves no
/// registers. A compiled caller keeps nothing in them.
pub(super) const OWN_CONVENTION: Option<CallConv> =
    if cfg!(all(target_arch = "x86_64", not(windows))) { Some(CallConv::Winch) } else { None };

/// Calls a compiled method with no compiled caller. It ignores the arguments that it does not have.
#[cfg(all(target_arch = "x86_64", not(windows)))]
#[inline(always)]
pub(super) unsafe fn call_compiled(code: Addr, words: [u64; REGISTER_ARGUMENTS]) -> u64 {
    let result;
    // SAFETY: the caller sees to the arguments. The code keeps `rbp`, and the second push keeps the stack aligned.
    unsafe {
        std::arch::asm!(
            "push rbx", "push rbx", "call rax", "pop rbx", "pop rbx",
            inout("rax") code.0 => result,
            in("rdi") 0usize, in("rsi") words[0], in("rdx") words[1], in("rcx") words[2],
            in("r8") words[3], in("r9") words[4],
            out("r12") _, out("r13") _, out("r14") _, out("r15") _,
            clobber_abi("C"),
        );
    }
    result
}

#[cfg(not(all(target_arch = "x86_64", not(windows))))]
#[inline(always)]
pub(super) unsafe fn call_compiled(code: Addr, words: [u64; REGISTER_ARGUMENTS]) -> u64 {
    type Entry = unsafe extern "C" fn(usize, u64, u64, u64, u64, u64) -> u64;
    // SAFETY: all compiled code has this signature, apart from trailing parameters that it does not read.
    unsafe {
        let entry = std::mem::transmute::<*const (), Entry>(std::ptr::with_exposed_provenance(code.0));
        entry(0, words[0], words[1], words[2], words[3], words[4])
    }
}

/// How Cranelift marks the four bytes of a direct call that say where it goes.
pub(super) const DIRECT_CALL: Reloc = if IS_ARM { Reloc::Arm64Call } else { Reloc::X86CallPCRel4 };

/// Those bytes, for a call whose target is this far from them.
pub(super) fn direct_call(distance: isize) -> [u8; 4] {
    const BRANCH_AND_LINK: u32 = 0x9400_0000;
    (if IS_ARM { BRANCH_AND_LINK | (distance >> 2) as u32 & 0x03FF_FFFF } else { (distance - 4) as u32 }).to_le_bytes()
}

/// Code that jumps to any address, and leaves the arguments alone.
pub(super) fn far_jump(target: Addr) -> Vec<u8> {
    // `ldr x16, 8; br x16`, or `jmp [rip]`. The address follows.
    let jump: &[u8] = if IS_ARM { &[0x50, 0, 0, 0x58, 0, 0x02, 0x1F, 0xD6] } else { &[0xFF, 0x25, 0, 0, 0, 0] };
    [jump, &target.0.to_le_bytes()].concat()
}

/// Writes code that this thread is going to run. The place must be writable, and nothing else may use it.
pub(super) unsafe fn write_code(place: Addr, code: &[u8]) {
    // SAFETY: as the caller promises.
    let written = unsafe { place.slice(code.len()) };
    written.copy_from_slice(code);
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the range is mapped.
    unsafe {
        clear_cache::clear_cache(written.as_ptr_range().start, written.as_ptr_range().end)
    };
}

/// Whether there is AVX-512. The processors that slow down for it are those without VBMI2.
pub(super) fn has_wide_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512dq") && is_x86_feature_detected!("avx512vbmi2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
