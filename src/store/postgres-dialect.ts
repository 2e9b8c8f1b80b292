import {
  type BinaryOperationNode,
  OperatorNode,
  PostgresDialect,
  PostgresQueryCompiler,
  PrimitiveValueListNode,
  type QueryCompiler,
} from "kysely";

/** For speed, a list is sent as one array. The server would otherwise parse and bind a parameter for each item. */
class ArrayCompiler extends PostgresQueryCompiler {
  protected override visitBinaryOperation(node: BinaryOperationNode): void {
    const { leftOperand, operator, rightOperand } = node;
    const isIn = OperatorNode.is(operator) && operator.operator === "in";
    // The planner takes a list of one for an equality, which an index can give in order.
    if (!isIn || !PrimitiveValueListNode.is(rightOperand) || rightOperand.values.length === 1) {
      return super.visitBinaryOperation(node);
    }
    this.visitNode(leftOperand);
    this.append(" = any(");
    this.appendValue(rightOperand.values);
    this.append(")");
  }
}

export class ArrayDialect extends PostgresDialect {
  override createQueryCompiler(): QueryCompiler {
    return new ArrayCompiler();
  }
}
