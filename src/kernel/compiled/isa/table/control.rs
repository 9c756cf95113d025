//! Branches, waits, pauses, hardware state and moves between lanes.

use super::row::{Control, Form, LaneMove, SINCE_CDNA2, SINCE_CDNA3, SINCE_CDNA4, Table};
use crate::Arch::{Gfx90a, Gfx908, Gfx942};
use crate::kernel::compiled::isa::operation::op;
use crate::kernel::compiled::isa::{EXEC, Flag, Guess, Issue, SCC, VCC};
use crate::work::Class::{Acquire, Branch, Move, Nop, Release, Scalar};

/// A wave's turn to issue comes every four clocks, and `s_sleep` counts in 64.
const TURNS_PER_SLEEP: u32 = 16;

pub(super) fn rows(table: &mut Table) {
    let mut control = |name, class, control| _ = table.add(name, class, Form::Control(control));
    control("s_endpgm", Nop, Control::Issues(Issue::End));
    control("s_endpgm_saved", Nop, Control::Issues(Issue::End));
    control("s_trap", Nop, Control::Issues(Issue::Trap));
    control("s_barrier", Nop, Control::Issues(Issue::Barrier));
    control("s_waitcnt", Nop, Control::Wait);
    control(
        "s_nop",
        Nop,
        Control::Pause {
            first: 1,
            each: 1,
            most: 15,
        },
    );
    control(
        "s_sleep",
        Nop,
        Control::Pause {
            first: 1,
            each: TURNS_PER_SLEEP,
            most: 127,
        },
    );

    control("s_branch", Branch, Control::Branch(None));
    for (name, tested, when_set) in [
        ("s_cbranch_scc0", SCC, false),
        ("s_cbranch_scc1", SCC, true),
        ("s_cbranch_vccz", VCC, false),
        ("s_cbranch_vccnz", VCC, true),
        ("s_cbranch_execz", EXEC, false),
        ("s_cbranch_execnz", EXEC, true),
    ] {
        control(name, Branch, Control::Branch(Some((tested, when_set))));
    }
    control("s_getpc_b64", Scalar, Control::ProgramCounter);
    control("s_setpc_b64", Branch, Control::Jump);
    control("s_call_b64", Branch, Control::Call { is_relative: true });
    control("s_swappc_b64", Branch, Control::Call { is_relative: false });
    let has_bit = op!(|a: u32, b: u32| a >> (b & 31) & 1 == 1).flag(Flag::Test(Guess::Open));
    control("s_setvskip", Scalar, Control::SkipVectors(has_bit));

    for (name, sets_index, sets_operands) in [
        ("s_set_gpr_idx_on", true, true),
        ("s_set_gpr_idx_idx", true, false),
        ("s_set_gpr_idx_mode", false, true),
        ("s_set_gpr_idx_off", false, false),
    ] {
        control(
            name,
            Scalar,
            Control::Index {
                sets_index,
                sets_operands,
            },
        );
    }
    for (name, count, moves_result) in [
        ("s_movrels_b32", 1, false),
        ("s_movrels_b64", 2, false),
        ("s_movreld_b32", 1, true),
        ("s_movreld_b64", 2, true),
    ] {
        control(
            name,
            Scalar,
            Control::MoveIndexed {
                count,
                moves_result,
            },
        );
    }
    control("s_getreg_b32", Scalar, Control::Sense);

    // No debugger is attached, so its branches are not taken.
    let debugging =
        "s_cbranch_cdbgsys s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user";
    let housekeeping = "s_wakeup s_setprio s_sethalt s_setkill s_sendmsg s_sendmsghalt s_icache_inv \
        s_incperflevel s_decperflevel s_ttracedata s_atc_probe s_atc_probe_buffer ds_nop";
    for (class, names) in [
        (Branch, debugging),
        (Scalar, "s_setreg_b32 s_setreg_imm32_b32"),
        (Move, "v_nop v_clrexcp"),
        (Nop, housekeeping),
    ] {
        (names.split(' ')).for_each(|name| control(name, class, Control::Inert));
    }
    control("ds_gws_barrier", Nop, Control::GridBarrier);
    let waves_of_the_chip =
        "ds_gws_init ds_gws_sema_v ds_gws_sema_br ds_gws_sema_p ds_gws_sema_release_all";
    for name in waves_of_the_chip.split(' ') {
        control(name, Nop, Control::Uncomputed { returns: None });
    }
    let inert = Form::Control(Control::Inert);
    for name in ["buffer_wbinvl1", "buffer_wbinvl1_vol"] {
        (table.add(name, Acquire, inert)).on(&[Gfx908, Gfx90a, Gfx942]);
    }
    table.add("buffer_wbl2", Release, inert).on(SINCE_CDNA2);
    table.add("buffer_invl2", Nop, inert).on(&[Gfx90a]);
    table.add("buffer_inv", Acquire, inert).on(SINCE_CDNA3);

    for (name, lanes) in [
        ("v_readlane_b32", LaneMove::Read),
        ("v_readfirstlane_b32", LaneMove::ReadFirst),
        ("v_writelane_b32", LaneMove::Write),
        ("v_swap_b32", LaneMove::Swap),
        ("ds_swizzle_b32", LaneMove::Swizzle),
        ("ds_bpermute_b32", LaneMove::Pull),
        ("ds_permute_b32", LaneMove::Push),
    ] {
        table.add(name, Move, Form::Lanes(lanes));
    }
    for lanes in [16, 32] {
        let form = Form::Lanes(LaneMove::SwapRuns(lanes));
        (table.add(format!("v_permlane{lanes}_swap_b32"), Move, form)).on(SINCE_CDNA4);
    }
    (table.add("v_pk_mov_b32", Move, Form::Lanes(LaneMove::MovePair))).on(SINCE_CDNA2);
}
