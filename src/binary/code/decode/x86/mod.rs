//! x86-64 and i386, through iced-x86.
//!
//! The instructions that carry addresses are spelled out here. For the rest, `unknown.rs` gives only what they write.

mod unknown;

use iced_x86::{Code, ConditionCode, Decoder, DecoderOptions, FlowControl, Mnemonic, OpKind};

use crate::binary::code::machine::Machine;
use crate::binary::code::ops::{
    Access, Condition, Flow, Instruction, Location, Operand, Operator, Register, Registers,
    SCRATCH, SCRATCH_2, ZeroTest, memory,
};
use crate::binary::code::quirks::Quirks;

const RAX: Register = Register(0);
const RCX: Register = Register(1);
const RDX: Register = Register(2);
const RBX: Register = Register(3);
const RSP: Register = Register(4);
const RBP: Register = Register(5);
const RSI: Register = Register(6);
const RDI: Register = Register(7);
const R11: Register = Register(11);
const CALL_REL32: u8 = 0xe8;
const JMP_REL32: u8 = 0xe9;

pub static X86_64: Machine = Machine {
    decode: |bytes, at, out| decode(bytes, at, 8, out),
    alignment: 1,
    find_call: |code| memchr::memchr2(CALL_REL32, JMP_REL32, code),
    word: 8,
    registers: 16,
    stack_pointer: RSP,
    link: None,
    callee_saved: Registers::span(3, 3)
        .with(Registers::span(5, 5))
        .with(Registers::span(12, 15)),
    arguments: &[RDI, RSI, RDX, RCX, Register(8), Register(9)],
    red_zone: 128,
    global_pointer: None,
    mode_bits: 0,
    quirks: Quirks::NONE,
};

pub static I386: Machine = Machine {
    decode: |bytes, at, out| decode(bytes, at, 4, out),
    word: 4,
    registers: 8,
    callee_saved: Registers::span(3, 3).with(Registers::span(5, 7)),
    // Compilers use these for functions that only their own unit calls, and Windows uses the last two.
    arguments: &[RAX, RDX, RCX],
    red_zone: 0,
    quirks: Quirks {
        callee_may_pop: true,
        stack_arguments: &[Register(8), Register(9), Register(10), Register(11)],
        ..Quirks::NONE
    },
    ..X86_64
};

fn decode(bytes: &[u8], at: Location, word: u16, out: &mut Instruction) -> Option<()> {
    let bitness = 8 * u32::from(word);
    let mut decoder =
        Decoder::try_with_ip(bitness, bytes, at.address, DecoderOptions::NONE).ok()?;
    let x86 = decoder.decode();
    if x86.is_invalid() {
        return None;
    }
    out.next = Location::at(x86.next_ip());
    let mut lifter = Lifter {
        x86: &x86,
        word,
        out,
    };
    if x86.flow_control() != FlowControl::Next {
        return lifter.control();
    }
    let is_comparison = matches!(x86.mnemonic(), Mnemonic::Cmp | Mnemonic::Sub);
    if lifter.data().is_none() {
        lifter.out.ops.clear();
        lifter.forget_results();
    } else if is_comparison {
        return Some(());
    }
    if x86.rflags_modified() != 0 {
        out.forget_flags();
        out.zero_test = zero_test(&x86);
    }
    Some(())
}

fn zero_test(x86: &iced_x86::Instruction) -> Option<ZeroTest> {
    let register = x86.op0_register();
    let tests_it = match x86.mnemonic() {
        Mnemonic::Test => x86.op1_register() == register,
        Mnemonic::Add | Mnemonic::Inc | Mnemonic::Dec => true,
        _ => false,
    };
    if !tests_it || is_high_byte(register) {
        return None;
    }
    Some(ZeroTest::SetsFlags(
        general(register)?,
        register.size() as u8,
    ))
}

/// The whole register that a general one is part of.
fn general(register: iced_x86::Register) -> Option<Register> {
    register
        .is_gpr()
        .then(|| Register(register.full_register().number() as u8))
}

fn is_high_byte(register: iced_x86::Register) -> bool {
    (iced_x86::Register::AH..=iced_x86::Register::BH).contains(&register)
}

/// One instruction, and the operations that it becomes.
struct Lifter<'a> {
    x86: &'a iced_x86::Instruction,
    /// The bytes in a register.
    word: u16,
    out: &'a mut Instruction,
}

impl Lifter<'_> {
    fn control(&mut self) -> Option<()> {
        let x86 = self.x86;
        let target = x86.near_branch_target();
        self.out.flow = match x86.code() {
            Code::Jmp_rel8_64 | Code::Jmp_rel32_64 | Code::Jmp_rel8_32 | Code::Jmp_rel32_32 => {
                Flow::Jump(target.into())
            }
            Code::Call_rel32_64 | Code::Call_rel32_32 => Flow::Call(target.into(), None),
            Code::Jmp_rm64 | Code::Jmp_rm32 => Flow::Jump(self.read(0)?),
            Code::Call_rm64 | Code::Call_rm32 => Flow::Call(self.read(0)?, None),
            Code::Retnq | Code::Retnq_imm16 | Code::Retnd | Code::Retnd_imm16 => {
                let popped = if x86.op_count() == 1 {
                    x86.immediate16()
                } else {
                    0
                };
                self.out.load(SCRATCH, memory(RSP, 0, self.word));
                self.out
                    .add(RSP, RSP, i64::from(self.word) + i64::from(popped));
                Flow::Return(SCRATCH.into())
            }
            Code::Syscall | Code::Int_imm8 => {
                self.system_call();
                Flow::Next
            }
            // A debugger goes on after a breakpoint.
            Code::Int3 => Flow::Next,
            Code::Xbegin_rel32 => {
                self.out.forget(RAX);
                Flow::Branch(Condition::Other, Location::at(target))
            }
            Code::Xabort_imm8 | Code::Xend => Flow::Next,
            Code::Iretq | Code::Iretd | Code::Sysretq => Flow::Stop,
            _ if x86.flow_control() == FlowControl::Exception => Flow::Stop,
            _ if x86.is_jcc_short_or_near() => {
                Flow::Branch(condition(x86.condition_code()), Location::at(target))
            }
            _ if x86.flow_control() == FlowControl::ConditionalBranch => {
                self.forget_results();
                Flow::Branch(Condition::Other, Location::at(target))
            }
            _ => return None,
        };
        Some(())
    }

    fn system_call(&mut self) {
        let (arguments, changed): (&[Register], &[Register]) = match self.word {
            4 => (&[RBX, RCX, RDX, RSI, RDI, RBP], &[RAX]),
            _ => (X86_64.arguments, &[RAX, RCX, R11]),
        };
        for &register in arguments {
            self.out.leak(register);
        }
        for &register in changed {
            self.out.forget(register);
        }
        self.out
            .store(memory(Operand::Unknown, 0, self.word), Operand::Unknown);
    }

    /// Decodes an instruction that does not branch. It gives `None` for one that is not spelled out.
    fn data(&mut self) -> Option<()> {
        let x86 = self.x86;
        match x86.mnemonic() {
            Mnemonic::Nop | Mnemonic::Endbr64 | Mnemonic::Endbr32 => {}
            Mnemonic::Mov if x86.op0_kind() == OpKind::Memory => {
                let value = self.read(1)?;
                let to = self.access();
                self.out.store(to, value);
            }
            Mnemonic::Mov if x86.op1_kind() == OpKind::Memory => {
                let to = self.destination()?;
                let from = self.access();
                self.out.load(to, from);
            }
            Mnemonic::Mov => {
                let (to, value) = (self.destination()?, self.read(1)?);
                self.assign(to, value);
            }
            Mnemonic::Movzx | Mnemonic::Movsx | Mnemonic::Movsxd => {
                let (to, value) = (self.destination()?, self.read(1)?);
                let is_signed = x86.mnemonic() != Mnemonic::Movzx;
                self.out.extend(to, value, self.size(1), is_signed);
                self.narrow(to);
            }
            Mnemonic::Cdqe => self.out.extend(RAX, RAX, 4, true),
            Mnemonic::Lea => {
                let (to, address) = (self.destination()?, self.access());
                // That is how GNU's assembler pads 32-bit code.
                if address == memory(to, 0, 0) && self.size(0) == self.word {
                    return Some(());
                }
                self.out.add(to, address.base, address.offset);
                self.narrow(to);
            }
            Mnemonic::Push if x86.stack_pointer_increment() == -i32::from(self.word) => {
                let value = self.read(0)?;
                self.out
                    .store(memory(RSP, -i64::from(self.word), self.word), value);
                self.out.add(RSP, RSP, -i64::from(self.word));
            }
            Mnemonic::Pop if self.destination()? != RSP => self.pop(self.destination()?),
            Mnemonic::Leave => {
                self.out.copy(RSP, RBP);
                self.pop(RBP);
            }
            Mnemonic::Cmp => {
                let (left, right) = (self.read(0)?, self.read(1)?);
                self.out.compare(left, right, self.size(0) as u8);
            }
            Mnemonic::Test => {}
            Mnemonic::Xor
                if x86.op1_kind() == OpKind::Register
                    && x86.op0_register() == x86.op1_register() =>
            {
                self.out.copy(self.destination()?, 0_u64);
            }
            Mnemonic::Inc => self.arithmetic(Operator::Add, 1_i64.into())?,
            Mnemonic::Dec => self.arithmetic(Operator::Add, (-1_i64).into())?,
            Mnemonic::Imul if x86.op_count() == 3 => {
                let (to, left, right) = (self.destination()?, self.read(1)?, self.read(2)?);
                self.out.compute(to, Operator::Multiply, left, right);
                self.narrow(to);
            }
            mnemonic => {
                let operator = operator(mnemonic)?;
                let right = self.read(1)?;
                self.arithmetic(operator, right)?;
            }
        }
        Some(())
    }

    fn pop(&mut self, to: Register) {
        self.out.load(to, memory(RSP, 0, self.word));
        self.out.add(RSP, RSP, i64::from(self.word));
    }

    /// Changes the first operand in place.
    fn arithmetic(&mut self, operator: Operator, right: Operand) -> Option<()> {
        if self.x86.op0_kind() == OpKind::Memory {
            let place = self.access();
            self.out.load(SCRATCH_2, place);
            self.out.compute(SCRATCH_2, operator, SCRATCH_2, right);
            self.out.store(place, SCRATCH_2);
            self.out.forget_flags();
            return Some(());
        }
        let to = self.destination()?;
        if operator == Operator::Subtract {
            self.out.compare(to, right, self.size(0) as u8);
        }
        if operator == Operator::ShiftRight {
            self.narrow(to);
        }
        self.out.compute(to, operator, to, right);
        self.narrow(to);
        Some(())
    }

    /// The first operand, if it is a register that is written whole.
    fn destination(&self) -> Option<Register> {
        let register = self.x86.op0_register();
        general(register).filter(|_| register.size() >= 4)
    }

    fn assign(&mut self, to: Register, value: Operand) {
        match self.size(0) {
            bytes if bytes == self.word => self.out.copy(to, value),
            bytes => self.out.extend(to, value, bytes, false),
        }
    }

    /// Clears the upper half of the result of a 32-bit instruction.
    fn narrow(&mut self, register: Register) {
        if self.size(0) != self.word {
            self.out.extend(register, register, 4, false);
        }
    }

    fn size(&self, operand: u32) -> u16 {
        match self.x86.op_kind(operand) {
            OpKind::Register => self.x86.op_register(operand).size() as u16,
            _ => self.x86.memory_size().size() as u16,
        }
    }

    /// An operand, of which only as many bytes count as it has. One in memory goes into [`SCRATCH_2`].
    fn read(&mut self, operand: u32) -> Option<Operand> {
        match self.x86.op_kind(operand) {
            OpKind::Register => {
                let register = self.x86.op_register(operand);
                if is_high_byte(register) {
                    return Some(Operand::Unknown);
                }
                general(register).map(Operand::from)
            }
            OpKind::Memory => {
                let from = self.access();
                self.out.load(SCRATCH_2, from);
                Some(SCRATCH_2.into())
            }
            _ => self.x86.try_immediate(operand).ok().map(Operand::from),
        }
    }

    /// The operand in memory. Its address may be in [`SCRATCH`].
    fn access(&mut self) -> Access {
        let x86 = self.x86;
        let bytes = x86.memory_size().size() as u16;
        let displacement = x86.memory_displacement64() as i64;
        if matches!(
            x86.segment_prefix(),
            iced_x86::Register::FS | iced_x86::Register::GS
        ) {
            return memory(Operand::Unknown, 0, bytes);
        }
        if x86.is_ip_rel_memory_operand() {
            return memory(x86.ip_rel_memory_address(), 0, bytes);
        }
        let base = general(x86.memory_base()).map_or(Operand::Constant(0), Operand::from);
        if x86.memory_index() == iced_x86::Register::None {
            return memory(base, displacement, bytes);
        }
        let index = general(x86.memory_index()).map_or(Operand::Unknown, Operand::from);
        self.out
            .index(base, index, x86.memory_index_scale().trailing_zeros());
        memory(SCRATCH, displacement, bytes)
    }
}

fn operator(mnemonic: Mnemonic) -> Option<Operator> {
    use Mnemonic::*;
    Some(match mnemonic {
        Add => Operator::Add,
        Sub => Operator::Subtract,
        And => Operator::And,
        Or => Operator::Or,
        Shl => Operator::ShiftLeft,
        Shr => Operator::ShiftRight,
        Xor | Sar | Adc | Sbb => Operator::Other,
        Cmova | Cmovae | Cmovb | Cmovbe | Cmove | Cmovne | Cmovg | Cmovge | Cmovl | Cmovle
        | Cmovs | Cmovns => Operator::Either,
        _ => return None,
    })
}

fn condition(code: ConditionCode) -> Condition {
    match code {
        ConditionCode::e => Condition::Equal,
        ConditionCode::ne => Condition::NotEqual,
        ConditionCode::b => Condition::Below,
        ConditionCode::be => Condition::BelowOrEqual,
        ConditionCode::a => Condition::Above,
        ConditionCode::ae => Condition::AboveOrEqual,
        ConditionCode::l => Condition::Less,
        ConditionCode::le => Condition::LessOrEqual,
        ConditionCode::g => Condition::Greater,
        ConditionCode::ge => Condition::GreaterOrEqual,
        _ => Condition::Other,
    }
}
